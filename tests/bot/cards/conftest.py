import pytest


@pytest.fixture
def desk(menu_desk):
    return menu_desk
