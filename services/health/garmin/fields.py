"""Garmin's field names, as garmin-grafana keeps them, with ours. The last number converts the unit."""

type Names = dict[str, tuple[str, float]]

_HOURS, _MINUTES, _THOUSANDS = 1 / 3600, 1 / 60, 1 / 1000

NIGHT: Names = {
    "sleepTimeSeconds": ("sleep_hours", _HOURS),
    "sleepScore": ("sleep_score", 1),
    "avgOvernightHrv": ("hrv", 1),
    "restingHeartRate": ("resting_hr", 1),
    "deepSleepSeconds": ("deep_sleep_hours", _HOURS),
    "lightSleepSeconds": ("light_sleep_hours", _HOURS),
    "remSleepSeconds": ("rem_sleep_hours", _HOURS),
    "awakeSleepSeconds": ("awake_hours", _HOURS),
}
NIGHT_EXTRAS: Names = {
    "avgSleepStress": ("sleep_stress", 1),
    "awakeCount": ("awakenings", 1),
    "restlessMomentsCount": ("restless_moments", 1),
    "bodyBatteryChange": ("sleep_body_battery_change", 1),
    "averageSpO2Value": ("sleep_spo2", 1),
    "lowestSpO2Value": ("sleep_spo2_lowest", 1),
    "averageRespirationValue": ("sleep_breathing_rate", 1),
    "avgSkinTempDeviationC": ("skin_temperature_change_c", 1),
}
SIGNED = {"sleep_body_battery_change", "skin_temperature_change_c"}
"""In every other figure, a negative number is a code for "not measured"."""

DAY_EXTRAS: Names = {
    "totalDistanceMeters": ("distance_km", _THOUSANDS),
    "activeKilocalories": ("active_kcal", 1),
    "bmrKilocalories": ("resting_kcal", 1),
    "minHeartRate": ("lowest_hr", 1),
    "maxHeartRate": ("highest_hr", 1),
    "weeklyRestingHeartRate": ("resting_hr_weekly_average", 1),  # our own: see grafana.py
    "sedentarySeconds": ("sedentary_hours", _HOURS),
    "moderateIntensityMinutes": ("moderate_minutes", 1),
    "vigorousIntensityMinutes": ("vigorous_minutes", 1),
    "floorsAscended": ("floors", 1),
    "highStressDuration": ("high_stress_minutes", _MINUTES),
    "bodyBatteryChargedValue": ("body_battery_charged", 1),
    "bodyBatteryDrainedValue": ("body_battery_drained", 1),
    "bodyBatteryLowestValue": ("body_battery_lowest", 1),
    "averageSpo2": ("spo2", 1),
}
ACTIVITY: Names = {
    "distance": ("distance_km", _THOUSANDS),
    "elevationGain": ("climb_m", 1),
    "calories": ("calories", 1),
    "averageHR": ("average_hr", 1),
    "maxHR": ("max_hr", 1),
    "aerobicTrainingEffect": ("aerobic_effect", 1),
    "anaerobicTrainingEffect": ("anaerobic_effect", 1),
    "activityTrainingLoad": ("training_load", 1),
}

KILOJOULES_PER_KCAL = 4.19
"""Garmin's own factor. The account's export gives an activity's `calories` in kilojoules."""

OCCASIONAL: dict[str, Names] = {
    "BodyComposition": {
        "weight": ("weight_kg", _THOUSANDS),
        "muscleMass": ("muscle_kg", _THOUSANDS),
        "boneMass": ("bone_kg", _THOUSANDS),
        "bmi": ("bmi", 1),
        "bodyFat": ("body_fat_percent", 1),
        "bodyWater": ("body_water_percent", 1),
        "visceralFat": ("visceral_fat", 1),
    },
    "VO2_Max": {"VO2_max_value": ("vo2_max", 1), "VO2_max_value_cycling": ("vo2_max_cycling", 1)},
    "RacePredictions": {
        "time5K": ("predicted_5k_minutes", _MINUTES),
        "time10K": ("predicted_10k_minutes", _MINUTES),
        "timeHalfMarathon": ("predicted_half_marathon_minutes", _MINUTES),
        "timeMarathon": ("predicted_marathon_minutes", _MINUTES),
    },
    "FitnessAge": {"fitnessAge": ("fitness_age", 1)},
    "TrainingReadiness": {
        "score": ("training_readiness", 1),
        "recoveryTime": ("recovery_hours", _MINUTES),
    },
    "TrainingStatus": {
        "dailyTrainingLoadAcute": ("acute_load", 1),
        "dailyTrainingLoadChronic": ("chronic_load", 1),
        "dailyAcuteChronicWorkloadRatio": ("load_ratio", 1),
        "weeklyTrainingLoad": ("weekly_load", 1),
    },
    "Hydration": {"ValueInML": ("water_ml", 1), "SweatLossInML": ("sweat_ml", 1)},
    "BloodPressure": {"Systolic": ("systolic", 1), "Diastolic": ("diastolic", 1)},
}
"""By garmin-grafana's measurement."""

INTRADAY = {
    "HeartRateIntraday": {"HeartRate": "heart_rate"},
    "BodyBatteryIntraday": {"BodyBatteryLevel": "body_battery"},
    "HRV_Intraday": {"hrvValue": "hrv"},
    "StepsIntraday": {"StepsCount": "steps"},
    "BreathingRateIntraday": {"BreathingRate": "breathing_rate"},
    # Its other fields repeat the measurements above.
    "SleepIntraday": {
        "SleepStageLevel": "sleep_stage",
        "SleepMovementActivityLevel": "sleep_movement",
        "spo2Reading": "spo2",
    },
}
"""The series in each measurement. Stress is read with the daily figures, which need it."""
