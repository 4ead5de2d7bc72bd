"""Read values as catalogues write them: each gets one spelling, a kind and a precision."""
