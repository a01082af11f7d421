"""`python -m benchmarks [NAME...]`. Each module that declares `measure` is one benchmark."""
