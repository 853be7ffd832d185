"""For shared tests, which must also pass once a feature has been deleted together with its tests."""

from importlib import import_module
from pathlib import Path

TESTS = Path(__file__).parents[1]


def has(feature):
    return (TESTS / feature / "__init__.py").exists()


def modules_named(name):
    """From each folder of tests that has one."""
    return [import_module(f"tests.{path.parent.name}.{name}") for path in sorted(TESTS.glob(f"*/{name}.py"))]
