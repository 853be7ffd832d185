# Model-labelled and made up: answers computed with code from a made-up life.
- question: On average, how many hours did I sleep on the nights after choir in 2025?
  numbers: [7.327]
- question: How many km did I run in total in 2025 on days when my diary mentions Marta?
  numbers: [3.92]
- question: On what date in 2025 did I wake from my shortest night, and what mood did I give that day in my diary?
  numbers: [2]
  dates: [2025-03-09]
- question: What was my average step count on the days of 2025 with a day trip in my calendar?
  numbers: [8668.333]
- question: On how many days in 2025 did I write about a headache when I had drunk alcohol the day before, going by my health data?
  numbers: [11]
- question: What was my average diary mood, on its 1 to 5 scale, on days I went swimming in 2025?
  numbers: [3.2]
- question: How many of my runs in 2025 were on a day when I wrote that my knee hurt?
  numbers: [3]
- question: What was my average stress score on dentist days in 2025?
  numbers: [32.667]
- question: How many minutes did I work out in total on days with a physio appointment in 2025?
  numbers: [251]
- question: On what date was my longest run of 2025 by distance, how many km was it, and how many steps did I take that day?
  numbers: [15.95, 9427]
  dates: [2025-01-06]
- question: What was my average HRV in ms on the nights after a run in 2025?
  numbers: [52.133]
- question: On how many days in 2025 with a dinner in my calendar did my health data show alcohol?
  numbers: [1]
- question: How many cups of coffee did I average on the days in 2025 when I wrote about a headache?
  numbers: [2.051]
- question: 'What was my average sleep score on the nights following days tagged #meditation in my diary in 2025?'
  numbers: [77.206]
- question: On how many team meeting days in 2025 did I also work out?
  numbers: [14]
- question: Of the days in 2025 when my diary mentions the lake, on which did I walk most, and how many steps?
  numbers: [13782]
  dates: [2025-06-12]
- question: How many km did I cycle in 2025 on days when I rated my mood 4 or 5?
  numbers: [187.4]
- question: What was my average mood (1 to 5) on choir days in 2025, and what was it on team meeting days?
  numbers: [3.381, 3.0]
- question: When was the last day in 2025 that I both practised the piano and worked out?
  dates: [2025-12-17]
- question: How many workouts did I do in 2025 on days when I woke from less than 6.5 hours of sleep?
  numbers: [35]
- question: Among the days in 2025 when I wrote about a long call, on which did I take the most steps, and who was the call with?
  dates: [2025-04-11]
  words: [Ines]
- question: How many metres did I swim from 1 June to 31 August 2025 on days with no alcohol according to my health data (count only days marked no)?
  numbers: [24570]
- question: On how many of my physio days in 2025 did I mention my knee in the diary?
  numbers: [4]
- question: What was my average resting heart rate in bpm on the days after a strength session in 2025?
  numbers: [54.828]
- question: 'Which dinner in my 2025 calendar was followed by the shortest night: who was it with, and how many hours did I sleep?'
  numbers: [5.22]
  words: [Priya]
- question: How many calories did my workouts burn in total on the days in 2025 when I wrote about pierogi?
  numbers: [6569]
- question: On which day trip of 2025 did I take the most steps? Give the place and the number of steps.
  numbers: [10713]
  words: [Trieste]
- question: Between 1 January and 30 June 2025, how many hours had I slept on average the night before the days when I rated my mood 1?
  numbers: [7.1]
- question: 'How many days in 2025 had both a yoga session and a #meditation tag in my diary?'
  numbers: [6]
- question: Of the days in 2025 when I wrote that I cooked for someone, on which did I wake with the best sleep score, and who did I cook for?
  dates: [2025-08-23]
  words: [Ines]
- question: How many steps did I take altogether on the days in 2025 when my calendar had a lunch or dinner with Jonas?
  numbers: [86594]
- question: How many runs did I do on team meeting days in 2025, and how many km did they add up to?
  numbers: [7, 89.82]
- question: What was the first date in 2025 on which I had a haircut in the calendar and wrote about a headache?
  dates: [2025-02-23]
- question: What was the average length in minutes of my 2025 workouts on days with a stress score of 40 or more?
  numbers: [60.938]
- question: In 2025, on how many days with over 12,000 steps did I write that my knee hurt?
  numbers: [5]
- question: From 1 October to 31 December 2025, what was my average step count on days with a workout, and on days without one?
  numbers: [9229.684, 8710.0]
- question: What was my longest bike ride in km on a day I wrote about a headache in 2025, and on what date?
  numbers: [33.78]
  dates: [2025-11-13]
- question: What was my average mood, on the 1 to 5 scale, on the day after a budget review in 2025?
  numbers: [3.333]
- question: How many hours did I sleep on average on the nights after days in 2025 when I both had a team meeting and worked out?
  numbers: [6.907]
- question: How many metres did I climb in total on runs and rides in 2025 on days when my diary mentions Priya or Omar?
  numbers: [2100]
