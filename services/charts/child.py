"""What the bot runs in a child process. It imports little, as the child loads it too."""

from services.charts.kinds import Chart


def load() -> None:
    import services.charts.plots  # noqa: F401


def png(chart: Chart) -> bytes:
    from services.charts import plots

    return plots.png(chart)
