"""The guard: what rows a program may be scored on or optimized with."""
