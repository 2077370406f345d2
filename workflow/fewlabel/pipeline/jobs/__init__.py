"""What the rules ask for: the inputs and parameters that depend on the config.

A method named after a rule gives its inputs; one ending in `_job`, its parameters.
"""
