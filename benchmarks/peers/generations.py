def run(setup: Setup) -> None:
    """NumPy computes in double precision in both rows, as it does in PonyGE2."""
    heading("ms a generation", "sympost", "NumPy", "ratio", "portable", "errors that agree")
    compare(setup, "double", "generations")
    compare(setup, "single", "float_generations")
