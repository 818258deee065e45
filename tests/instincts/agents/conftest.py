import pytest

from tests.instincts.agents.recorded import CLIENT_VARIABLES


@pytest.fixture(autouse=True)
def no_agent_of_this_machine(monkeypatch):
    for name in CLIENT_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("shutil.which", lambda name: None)
