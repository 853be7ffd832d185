"""Naming the town whose weather becomes factors."""

import asyncio
import json

from bot.checks import Check
from bot.command import Command, Invocation, Purpose, Tap
from bot.core import Core
from bot.feature import Feature
from bot.welcome_step import WelcomeLine, WelcomeStep
from scheduled_tasks.weather import weather_job
from services.core import literal, short_date
from services.core.factor_source import spoken
from services.core.outbox import Button, Message
from services.factors.service import Factors
from services.health.history import HealthHistory
from services.weather.open_meteo import ATTRIBUTION
from services.weather.places import HOW_TO_NAME, Place, find_places
from services.weather.service import UNITS, Weather

OFFER = (
    "I can test air pressure and its fall, temperature and sunshine against how you are."
    " The town is looked up on this machine, and only coordinates rounded to about 10 km go to Open-Meteo."
)
NAME_TOWN = Button("Add the weather", "ask_town")


class WeatherFeature(Feature):
    def __init__(self, core: Core, health: HealthHistory, factors: Factors) -> None:
        self.weather, self.scheduler = Weather(core.settings, core.db, core.clock), core.scheduler
        commands: list[Command | Tap] = [
            Command("weather", "The weather as a factor: TOWN, or off", self.show_or_set, takes_text=True),
            Tap("ask_town", self.ask_town, asks=True),
            Tap("town", lambda call: self._move_to(Place(*json.loads(call.text))), once=True),
            Tap("town_always", lambda call: self._move_to(Place(*json.loads(call.text)), True), once=True),
            Tap("erase_weather", self.erase_weather, once=True),
        ]
        super().__init__(
            purpose=Purpose.SOURCES,
            welcome=[WelcomeStep("Weather", self.welcome_line)],
            commands=commands,
            jobs=[weather_job(self.weather, health, factors, core.clock)],
            factor_sources=[self.weather.factor_source()],
            checks=[
                Check(
                    "Weather",
                    self.weather.check,
                    address=core.settings.weather_forecast_url,
                    when=lambda _: self.weather.place,
                )
            ],
        )

    def welcome_line(self) -> WelcomeLine:
        if place := self.weather.place:
            return WelcomeLine(f"{literal(place.name)}.", is_done=True)
        return WelcomeLine("to test air pressure, temperature and sunshine.", buttons=[NAME_TOWN])

    async def show_or_set(self, call: Invocation) -> Message:
        place = self.weather.place
        if call.text.casefold() == "off":
            if place:
                self.weather.switch_off()
            erase = Button("Delete my towns and their weather", "erase_weather")
            return Message("The weather is off, and I fetch nothing. The days that I have stay.", ((erase,),))
        if call.text:
            return await self._look_up(call.text)
        if not place:
            return Message(OFFER, ((NAME_TOWN,),))
        lines = [f"🌦 **{literal(place.name)}**"]
        if marks := await asyncio.to_thread(self.weather.marks):
            first, last = marks[0].day, marks[-1].day
            lines.append(f"Known since {short_date(first, weekday=False, year=True)}. On {short_date(last)}:")
            lines += [f"- {spoken(it.name)}: {it.value:g} {UNITS[it.name]}" for it in marks if it.day == last]
        else:
            lines.append("No day has been fetched yet.")
        lines.append(f"\n`/weather TOWN` after a move; `/weather off` stops it.\n\n{ATTRIBUTION}")
        return Message("\n".join(lines))

    async def ask_town(self, call: Invocation) -> Message:
        return await self._look_up(await call.ask(f"Where do you live? {HOW_TO_NAME}\n\n{OFFER}"))

    def erase_weather(self, _: Invocation) -> str:
        self.weather.erase()
        return "Your towns and their weather are deleted."

    async def _look_up(self, text: str) -> Message:
        places = await find_places(text)
        if len(places) == 1:
            return self._move_to(places[0])
        names = [place.name for place in places]
        labels = [it.name + f" ({it.coordinates})" * (names.count(it.name) > 1) for it in places]
        buttons = (Button(label, "town", json.dumps(it)) for label, it in zip(labels, places, strict=True))
        return Message(
            "Which one? If yours is missing, add its country or state.", tuple((it,) for it in buttons)
        )

    def _move_to(self, place: Place, always: bool = False) -> Message:
        always = self.weather.move_to(place, always=always)
        self.scheduler.request("weather")
        since = "back to your first data" if always else "from today. Earlier days keep their place"
        return Message(
            f"🌦 I follow the weather in **{literal(place.name)}**, {since}."
            f" Open-Meteo is told only {place.coordinates}.\n\n{ATTRIBUTION}",
            ()
            if always
            else ((Button("Use it for all earlier days too", "town_always", json.dumps(place)),),),
        )


setup = WeatherFeature
