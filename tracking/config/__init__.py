"""The YAML file of `tracking run`: reading it, checking it, building what it declares, and running the job."""
