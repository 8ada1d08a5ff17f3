"""Isodrift: outcome modelling for radiation oncology."""

from importlib.metadata import version


def product_version() -> str:
    return version("isodrift")
