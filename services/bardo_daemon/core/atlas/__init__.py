"""The Atlas's conditions. Importing a module here registers its sensors and its account."""

import importlib
import pkgutil

# In the order of their names, so that every run folds alike.
for _module in sorted(found.name for found in pkgutil.iter_modules(__path__)):
    importlib.import_module(f"{__name__}.{_module}")
