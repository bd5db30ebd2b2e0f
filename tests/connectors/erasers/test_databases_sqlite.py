from contextlib import closing

import pytest

from tests.connectors.erasers.databases import Sqlite
from tests.connectors.erasers.suite import EraserSuite


@pytest.fixture
def store(tmp_path):
    with closing(Sqlite(tmp_path)) as store:
        yield store


class TestSqlite(EraserSuite):
    pass
