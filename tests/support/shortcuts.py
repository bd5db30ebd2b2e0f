"""Work that would be the same for each of a thousand tests, done once. Servers and tests/store still do all of it."""

from dyeline.server.app import create_app

_prepared_routers = {}


def create_app_sharing_routes(*arguments, **options):
    """FastAPI compiles each route's types again for each application, which costs more than most tests.

    Routes hold no state: they find the runtime through the request's application.
    """
    app = create_app(*arguments, **options)
    app.router.routes[:] = [
        _prepared_routers.setdefault(id(route.original_router), route) if hasattr(route, "original_router") else route
        for route in app.router.routes
    ]
    return app
