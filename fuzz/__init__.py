"""The fuzzers. Importing this package loads all of the product, with atheris watching which branches it takes."""

import importlib
import pkgutil

import atheris

with atheris.instrument_imports(include=["aggregator"], exclude=["aggregator.github"]):
    import aggregator

    for module in pkgutil.walk_packages(aggregator.__path__, "aggregator."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
