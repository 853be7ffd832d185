from datetime import datetime, timedelta


class DrivenTime:
    """A source for Clock that moves only when told to."""

    def __init__(self, start):
        self.set(start)

    def __call__(self):
        return self.seconds

    def set(self, moment):
        self.seconds = (datetime.fromisoformat(moment) if isinstance(moment, str) else moment).timestamp()

    def advance(self, **span):
        self.seconds += timedelta(**span).total_seconds()
