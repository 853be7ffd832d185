"""The real application, with each service within easy reach."""

import tempfile
from functools import cache

import bot.app
from config import build_settings


class App(bot.app.App):
    def __getattr__(self, name):
        holders = [vars(self)["channel"], *vars(self).get("features", ())]
        if found := [getattr(holder, name) for holder in holders if hasattr(holder, name)]:
            return found[0]
        raise AttributeError(name)

    def job(self, name):
        """Also one that is not set up."""
        return next(job for feature in self.features for job in feature.jobs if job.name == name)


@cache
def with_every_feature():
    home = tempfile.TemporaryDirectory(prefix="dayward-")
    settings = {"DAYWARD_HOME": home.name, "MATRIX_URL": "http://localhost", "DASHBOARD_PORT": "8000"}
    app = App(build_settings(settings), "terminal")
    app.home = home  # It is deleted with the application.
    return app


def every_tool():
    """Whether or not they are set up. For their declarations, as they work on an empty data folder."""
    return with_every_feature().skills.built_in_tools()
