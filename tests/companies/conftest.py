import pytest

from tickerstorm.companies import Linker, load_registry
from tickerstorm.settings import Settings


@pytest.fixture(scope="session")
def linker():
    return Linker(Settings())


@pytest.fixture(scope="session")
def registry():
    return load_registry(Settings())
