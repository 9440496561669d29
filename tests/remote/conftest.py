import contextlib

import pytest

from tests.remote.support import Proxy, Site


@pytest.fixture
def site(bardo, tmp_path):
    with contextlib.closing(Site(bardo, tmp_path)) as opened:
        yield opened


@pytest.fixture
def proxy(site):
    with contextlib.closing(Proxy(site.port)) as opened:
        yield opened
