"""The `tracking_gate` fixture. Every pytest run imports this module, so it imports nothing heavy."""
