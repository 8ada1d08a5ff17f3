"""The Case menu and its forms: what the files leave to the user.

A form keeps the case that it was opened for, so its answer cannot reach another patient.
"""
