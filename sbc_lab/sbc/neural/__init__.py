"""A neural language model with the verbs of `SBC`, alone or mixed with one."""
