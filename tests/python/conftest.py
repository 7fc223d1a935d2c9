import pytest

import optgym


@pytest.fixture(autouse=True)
def private_data(data_dir, monkeypatch):
    """Keeps private daemons out of the user's data folder, and the user's daemons out of tests."""
    monkeypatch.setenv("OPTGYM_DATA_DIR", str(data_dir))
    monkeypatch.delenv("OPTGYM_ADDRESS", raising=False)


def closing(factory, daemon):
    made = []

    def make_one(*args, **settings):
        made.append(factory(*args, **{"address": daemon.address, **settings}))
        return made[-1]

    yield make_one
    for each in made:
        each.close()


@pytest.fixture
def make(daemon):
    """optgym.make, on the shared daemon unless an address is given."""
    yield from closing(optgym.make, daemon)


@pytest.fixture
def make_vec(daemon):
    yield from closing(optgym.make_vec, daemon)


@pytest.fixture
def library():
    """A program that loses a definition, and so its reward, to `internalize`."""
    source = "int twice(int x) { int y = x; return y + y; } int main(void) { return twice(0); }"
    return optgym.Program({"twice.c": source})
