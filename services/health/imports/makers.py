"""What the tables of each maker's export hold. Headings are written as `heading_name` gives them."""

from services.health.history import Origin
from services.health.imports import fitbit
from services.health.imports.tables import DayTable, Figure, JournalTable, WatchExport, WorkoutTable
from services.importing.table import Shape

MINUTES, SECONDS, METRES = 60, 3600, 1000
STEPS = Figure("steps", whole=True, zero_is_blank=True)
CALORIES = Figure("calories", whole=True)
ACTIVE_KCAL, TOTAL_KCAL = Figure("active_kcal", whole=True), Figure("total_kcal", whole=True)

WORKOUTS = WatchExport(
    "a workout table",
    Origin.TABLE,
    [
        WorkoutTable(
            Shape(
                "start",
                ["kind"],
                {"minutes": "minutes_min", "avg_hr": "avg_hr_bpm", "calories": "calories_k?cal"},
            ),
            kind="kind",
            duration="minutes",
            figures={
                "distance_m": Figure("distance_km", METRES, whole=True),
                "avg_hr": Figure("average_hr"),
                "ascent_m": Figure("climb_m"),
                "calories": Figure("calories"),
            },
        )
    ],
    last_resort=True,
)

_OURA_NIGHT = {
    "total_sleep_duration": Figure("sleep_hours", SECONDS),
    "deep_sleep_duration": Figure("deep_sleep_hours", SECONDS),
    "light_sleep_duration": Figure("light_sleep_hours", SECONDS),
    "rem_sleep_duration": Figure("rem_sleep_hours", SECONDS),
    "awake_time": Figure("awake_hours", SECONDS),
    "average_hrv": Figure("hrv"),
    "average_resting_heart_rate": Figure("resting_hr"),
    "lowest_resting_heart_rate": Figure("sleep_lowest_hr"),
    "respiratory_rate": Figure("sleep_breathing_rate"),
    "sleep_efficiency": Figure("sleep_efficiency"),
}
_OURA_TRENDS = _OURA_NIGHT | {
    "sleep_score": Figure("sleep_score"),
    "steps": STEPS,
    "readiness_score": Figure("readiness_score"),
    "activity_score": Figure("activity_score"),
    "activity_burn": ACTIVE_KCAL,
    "total_burn": TOTAL_KCAL,
    "temperature_deviation": Figure("skin_temperature_change_c"),
}
_OURA_ALIASES = {
    **{f"{part}_sleep_duration": f"{part}_sleep_time" for part in ("total", "deep", "light", "rem")},
    "lowest_resting_heart_rate": "lowest_heart_rate",
    "respiratory_rate": "average_breath",
    "sleep_efficiency": "efficiency",
    "temperature_deviation": "temperature_deviation_.?c",
}
_OURA_MARKS = ("total_sleep_duration", "average_hrv", "average_resting_heart_rate", "activity_burn")
OURA = WatchExport(
    "an Oura export",
    Origin.OURA,
    [
        DayTable(
            Shape(
                "date", (), _OURA_ALIASES, any_of=_OURA_MARKS, none_of=("sleep_hours", "hrv", "resting_hr")
            ),
            _OURA_TRENDS,
            asleep="bedtime_start",
        ),
        DayTable(
            Shape(
                "day",
                ["total_sleep_duration", "bedtime_start"],
                _OURA_ALIASES | {"average_resting_heart_rate": "average_heart_rate"},
            ),
            _OURA_NIGHT,
            asleep="bedtime_start",
            naps=("type", "late_nap|rest|deleted|sleep"),
        ),
        DayTable(
            Shape("day", ["contributors", "steps"]),
            {"steps": STEPS, "score": Figure("activity_score"), "active_calories": ACTIVE_KCAL},
        ),
        DayTable(
            Shape("day", ["contributors", "temperature_deviation"]),
            {
                "score": Figure("readiness_score"),
                "temperature_deviation": Figure("skin_temperature_change_c"),
            },
        ),
        DayTable(
            Shape("day", ["contributors", "score"]), {"score": Figure("sleep_score")}, named="dailysleep"
        ),
    ],
    ignored=("id", "timestamp", "bedtime_end"),
)

_WHOOP_NIGHT = {
    "asleep_duration_min": Figure("sleep_hours", MINUTES),
    "light_sleep_duration_min": Figure("light_sleep_hours", MINUTES),
    "deep_sws_duration_min": Figure("deep_sleep_hours", MINUTES),
    "rem_duration_min": Figure("rem_sleep_hours", MINUTES),
    "awake_duration_min": Figure("awake_hours", MINUTES),
    "sleep_performance_%": Figure("sleep_performance"),
    "sleep_efficiency_%": Figure("sleep_efficiency"),
    "respiratory_rate_rpm": Figure("sleep_breathing_rate"),
}
_WHOOP_GERMAN = {
    "cycle_start_time": "startzeit_des_zyklus",
    "cycle_end_time": "endzeit_des_zyklus",
    "cycle_timezone": "zeitzone_des_zyklus",
    "recovery_score_%": "erholungswert_%",
    "resting_heart_rate_bpm": "ruheherzfrequenz_schläge_pro_minute",
    "heart_rate_variability_ms": "herzfrequenzvariabilität_ms",
    "skin_temp_celsius": "hauttemperatur_celsius",
    "blood_oxygen_%": "blutsauerstoff_%",
    "day_strain": "tagesbelastung",
    "energy_burned_cal": "verbrannte_energie_cal",
    "max_hr_bpm": "max_hf_schläge_pro_minute",
    "average_hr_bpm": "durchschnittliche_hf_schläge_pro_minute",
    "sleep_onset": "beginn_des_schlafs",
    "wake_onset": "beginn_des_aufwachens",
    "sleep_performance_%": "schlafleistung_%",
    "sleep_efficiency_%": "schlafeffizienz_%",
    "respiratory_rate_rpm": "atemfrequenz_atemzüge_min",
    "asleep_duration_min": "schlafdauer_min",
    "light_sleep_duration_min": "dauer_des_leichtschlafs_min",
    "deep_sws_duration_min": "dauer_des_tiefschlafs_min",
    "rem_duration_min": "dauer_des_rem_schlafs_min",
    "awake_duration_min": "dauer_des_aufwachens_min",
    "nap": "nickerchen",
    "workout_start_time": "startzeit_des_trainings",
    "workout_end_time": "endzeit_des_trainings",
    "duration_min": "dauer_min",
    "activity_name": "name_der_aktivität",
    "activity_strain": "aktivitätsbelastung",
    "question_text": "fragetext",
    "answered_yes": "beantwortet_mit_ja",
}
WHOOP = WatchExport(
    "a WHOOP export",
    Origin.WHOOP,
    [
        JournalTable(
            Shape("cycle_start_time", ["question_text"], _WHOOP_GERMAN), "question_text", "answered_yes"
        ),
        WorkoutTable(
            Shape("workout_start_time", ["activity_name"], _WHOOP_GERMAN),
            kind="activity_name",
            duration="duration_min",
            end="workout_end_time",
            zone="cycle_timezone",
            figures={
                "energy_burned_cal": CALORIES,
                "average_hr_bpm": Figure("average_hr"),
                "max_hr_bpm": Figure("max_hr"),
                "activity_strain": Figure("strain"),
                "distance_meters": Figure("distance_km", METRES),
                "altitude_gain_meters": Figure("climb_m"),
            },
        ),
        DayTable(
            Shape("sleep_onset", ["wake_onset", "nap"], _WHOOP_GERMAN),
            _WHOOP_NIGHT,
            woke="wake_onset",
            asleep="sleep_onset",
            naps=("nap", "true|wahr|vrai|verdadero|1"),
        ),
        DayTable(
            Shape("cycle_start_time", ["resting_heart_rate_bpm"], _WHOOP_GERMAN),
            _WHOOP_NIGHT
            | {
                "resting_heart_rate_bpm": Figure("resting_hr"),
                "heart_rate_variability_ms": Figure("hrv"),
                "recovery_score_%": Figure("recovery_score"),
                "day_strain": Figure("strain"),
                "energy_burned_cal": TOTAL_KCAL,
                "skin_temp_celsius": Figure("skin_temperature_c"),
                "blood_oxygen_%": Figure("sleep_spo2"),
            },
            starts_asleep=True,
            woke="wake_onset",
            asleep="sleep_onset",
        ),
    ],
    ignored=("cycle_start_time", "cycle_end_time", "cycle_timezone"),
)

FITBIT = WatchExport(
    "a Fitbit export",
    Origin.FITBIT,
    [
        # Its times end in Z, but are those of the owner's clock.
        DayTable(
            Shape("timestamp", ["overall_score", "deep_sleep_in_minutes"]),
            {
                "overall_score": Figure("sleep_score"),
                "deep_sleep_in_minutes": Figure("deep_sleep_hours", MINUTES),
                "resting_heart_rate": Figure("resting_hr"),
            },
        ),
        DayTable(Shape("timestamp", ["rmssd", "nremhr"]), {"rmssd": Figure("hrv")}),
        DayTable(
            Shape("timestamp", ["daily_respiratory_rate"]),
            {"daily_respiratory_rate": Figure("sleep_breathing_rate")},
        ),
        DayTable(
            Shape("timestamp", ["average_value", "lower_bound"]),
            {"average_value": Figure("sleep_spo2")},
            named="daily spo2",
        ),
    ],
    ignored=("sleep_log_entry_id",),
    is_other=fitbit.is_json,
    read_others=fitbit.read_json,
)

_UNHEADED_DATE = {"date": ""}
GARMIN_REPORTS = WatchExport(
    "a Garmin Connect report",
    Origin.GARMIN_REPORT,
    [
        WorkoutTable(
            Shape(
                "date",
                ["activity_type"],
                none_of=("sleep_hours", "hrv", "resting_hr", "sleep_score"),
                any_of=("time", "title", "favorite"),
                aliases={
                    "activity_type": "aktivitätstyp|aktivitetstyp|type_d.activité|tipo_de_actividad",
                    "date": "datum|fecha",
                    "title": "titel|namn|titre|título",
                    "distance": "distanz|distans|distancia",
                    "calories": "kalorien|kalorier|calorías",
                    "time": "zeit|tid|durée|tiempo",
                    "avg_hr": "ø_herzfrequenz|medelpuls|fréquence_cardiaque_moyenne"
                    "|frecuencia_cardiaca_media",
                    "max_hr": "maximale_herzfrequenz|maxpuls|fc_máxima",
                    "total_ascent": "elev_gain|anstieg_gesamt|total_stigning|ascension_totale|ascenso_total",
                },
            ),
            kind="activity_type",
            name="title",
            duration="time",
            in_minutes=False,
            units_unknown=True,
            figures={
                "distance": Figure("distance_km"),
                "total_ascent": Figure("climb_m", whole=True),
                "calories": CALORIES,
                "avg_hr": Figure("average_hr"),
                "max_hr": Figure("max_hr"),
                "aerobic_te": Figure("aerobic_effect"),
            },
        ),
        DayTable(
            Shape("date", ["score", "duration", "bedtime"], {"date": r"sleep_score_\d+_\w+"}),
            {
                "score": Figure("sleep_score"),
                "duration": Figure("sleep_hours"),
                "resting_heart_rate": Figure("resting_hr"),
                # Neither is the night's own level: one is what was gained in sleep, the other a week's mean.
                "body_battery": Figure("sleep_body_battery_change", zero_is_blank=True),
                "hrv_status": Figure("hrv_weekly_average", zero_is_blank=True),
                "pulse_ox": Figure("sleep_spo2", zero_is_blank=True),
                "respiration": Figure("sleep_breathing_rate", zero_is_blank=True),
            },
            bedtime="bedtime",
        ),
        DayTable(
            Shape("date", ["duration", "bedtime", "wake_time"], {"date": r"sleep_\d+_\w+"}),
            {"duration": Figure("sleep_hours")},
            bedtime="bedtime",
        ),
        DayTable(Shape("date", ["overnight_hrv", "7d_avg"]), {"overnight_hrv": Figure("hrv")}),
        *(
            DayTable(Shape("date", marks, _UNHEADED_DATE), figures, may_be_weekly=True)
            for marks, figures in (
                (["actual", "goal"], {"actual": STEPS}),
                (["resting", "high"], {"resting": Figure("resting_hr"), "high": Figure("highest_hr")}),
                (
                    ["active_calories", "resting_calories", "total"],
                    {"active_calories": ACTIVE_KCAL, "resting_calories": Figure("resting_kcal", whole=True)},
                ),
                (["climbed_floors"], {"climbed_floors": Figure("floors")}),
            )
        ),
        DayTable(
            Shape("", ["stress"], width=2),
            {"stress": Figure("stress", zero_is_blank=True)},
            may_be_weekly=True,
        ),
        DayTable(
            Shape("", ["resting_heart_rate"], width=2),
            {"resting_heart_rate": Figure("resting_hr")},
            may_be_weekly=True,
        ),
    ],
    ignored=("favorite", "goal", "baseline", "7d_avg", "wake_time", "total"),
    refusals=[
        (
            Shape("date", ["avg_duration", "avg_bedtime"]),
            "its rows are weekly means. Export the sleep report for 4 weeks at a time, to get nights",
        )
    ],
)

WATCH_EXPORTS = (OURA, WHOOP, FITBIT, GARMIN_REPORTS, WORKOUTS)
