# How tools are put to a small model, in the order of its menu. See Guide in guided_prompts.py.
answer:
  picks:
    small talk:
      chat: greetings and thanks
    general question:
      general: general knowledge
      how_to: how to do something, or how the assistant works
      advice: tips or advice, also on health
    request:
      write_or_explain: write, translate, calculate or explain something
log_daily_note:
  picks:
    statement:
      diary: anything that they did, felt, thought or experienced, or an idea
    request:
      note_down: note something down
  # No tags: a small model copies those of the examples, and tags count as habits.
  fill: The message goes into their diary. `day` is null unless all of it is about one earlier day.
  arguments: [note_content, day]
  examples:
    Finished the report and went for a swim: '{"day": null}'
    Gestern war ich mit Paul im Kino: '{"day": "yesterday"}'
    On Tuesday we had the boiler fixed: '{"day": "last Tuesday"}'
    Woke up tired, the baby cried last night: '{"day": null}'
correct_last_note:
  picks:
    request:
      fix_typo: correct a word of the note that was just saved
    statement:
      correction: they say that a word of their last message was wrong
  fill: "`replaces` is the wrong word in the last note, and `note_content` the right one."
  arguments: [replaces, note_content]
  required: [replaces]
  examples:
    It's Ines, not Inez: '{"replaces": "Inez", "note_content": "Ines"}'
save_fact:
  picks:
    statement:
      life_change: they have a new home, job or diagnosis
    request:
      remember: remember a fact, such as an allergy or a name
  fill: >-
    `statement` is the lasting fact, in a few words. `core` is true only for an allergy, an illness or a daily
    medicine. `replaces` is the saved fact that the new one makes untrue, else null.
  arguments: [statement, topic, core, replaces]
  needs_facts: true
  examples:
    "Remember my sister is called Ines\nSaved facts: Works at Nokia": '{"statement": "Sister is called Ines", "topic": "people", "core": false, "replaces": null}'
    "I changed jobs, I'm at Bosch now\nSaved facts: Has a cat | Works at Nokia": '{"statement": "Works at Bosch", "topic": "work", "core": false, "replaces": "Works at Nokia"}'
    "As of today my home is Leeds\nSaved facts: Lives in York": '{"statement": "Lives in Leeds", "topic": "people", "core": false, "replaces": "Lives in York"}'
    "Keep in mind I have asthma\nSaved facts: Has a cat": '{"statement": "Has asthma", "topic": "health", "core": true, "replaces": null}'
change_fact:
  picks:
    request:
      forget: forget a fact that was remembered
  fill: "`statement` is the saved fact that they mean. `corrected` is its new wording, only if they correct it."
  arguments: [action, statement, corrected]
  needs_facts: true
  examples:
    "Forget my job\nSaved facts: Has a cat | Works at Nokia": '{"action": "forget", "statement": "Works at Nokia", "corrected": null}'
    "It's a dog, not a cat\nSaved facts: Has a cat": '{"action": "correct", "statement": "Has a cat", "corrected": "Has a dog"}'
set_reminder:
  picks:
    request:
      set_reminder: remind them of something later
      add_todo: put a chore or something to buy on their list
  fill: >-
    `text` is what to be reminded of, in the message's language. `when` is their words for the time, put into
    English; never work out a date. It is null for a to-do with no time.
  arguments: [text, when]
  examples:
    Remind me in two hours to call the bank: '{"text": "Call the bank", "when": "in 2 hours"}'
    Erinnere mich am Freitag um 18 Uhr an den Müll: '{"text": "Müll", "when": "Friday at 18:00"}'
    Put renew passport on my list: '{"text": "Renew passport", "when": null}'
    Recuérdame todos los días a las 9 de la noche regar las plantas: '{"text": "Regar las plantas", "when": "every day at 21:00"}'
change_reminder:
  picks:
    request:
      move_reminder: change the time of an existing reminder
      delete_reminder: delete or cancel a reminder
      mark_done: tick off a reminder or to-do
  fill: "`which` is a word of the reminder's text. `when` is their words for the new time, in English; never work out a date."
  arguments: [action, which, when]
  examples:
    Push the bank reminder to Thursday 4pm: '{"action": "change", "which": "bank", "when": "Thursday 4pm"}'
    Move the plants one to Friday, same time: '{"action": "change", "which": "plants", "when": "Friday"}'
    I don't need the one about the bins any more: '{"action": "delete", "which": "bins", "when": null}'
    Passport is done, tick it off: '{"action": "done", "which": "passport", "when": null}'
list_reminders:
  picks:
    personal question:
      list_todos: which reminders or to-dos they have
  speaks_for_itself: true
log_intake:
  picks:
    statement:
      took_pill: they took a tablet, a drug or a supplement
      meal_list: only the dishes of a meal
    request:
      log_meal: log a meal
      log_medicine: log a medicine
  fill: >-
    `dose` counts tablets, and is null for food. Milligrams go into `comment`. `day` and `at` are null unless
    they say when.
  arguments: [kind, name, comment, dose, day, at]
  examples:
    Took two paracetamol, 500 mg: '{"kind": "medication", "name": "paracetamol", "comment": "500 mg", "dose": 2, "day": null, "at": null}'
    Um 7 Uhr 200 mg Magnesium genommen: '{"kind": "medication", "name": "Magnesium", "comment": "200 mg", "dose": 1, "day": null, "at": "07:00"}'
    Log last night's dinner, pizza at 8pm: '{"kind": "food", "name": "pizza", "comment": null, "dose": null, "day": "yesterday", "at": "20:00"}'
    Log breakfast, porridge with berries: '{"kind": "food", "name": "porridge with berries", "comment": null, "dose": null, "day": null, "at": null}'
fetch_context:
  picks:
    personal question:
      my_figures: how their sleep, HRV, heart rate, steps or stress has been
      agenda: what is planned or in their calendar
      past_day: what they did or ate on a given day
  fill: >-
    Give the days that the question is about, and the source that answers it: health for sleep and the body,
    notes for what they did, calendar for plans, intake for food and medicine. Last night counts as today.
  arguments: [include, date_from, date_to]
  examples:
    Was my night any good?: '{"include": ["health"], "date_from": "today", "date_to": "today"}'
    Was habe ich gestern gemacht?: '{"include": ["notes"], "date_from": "yesterday", "date_to": "yesterday"}'
    Anything planned for Thursday?: '{"include": ["calendar"], "date_from": "next Thursday", "date_to": "next Thursday"}'
    What did I eat on Tuesday?: '{"include": ["intake", "notes"], "date_from": "last Tuesday", "date_to": "last Tuesday"}'
    How has my week been?: '{"include": ["health", "notes"], "date_from": "6 days ago", "date_to": "today"}'
query_life:
  picks:
    personal question:
      calculate: a number from their sleep, steps, heart or workouts, such as an average, total, record or count
  # The form's fields are in services/query/form.py, and not the tool's arguments.
  fill: Turn a question about a person's health figures into a form, as JSON. Give null for what it does not say.
  examples:
    How long did I sleep on average this month?: '{"measure": "sleep time", "calculate": "average", "period": "this month", "workout": null, "only_if": null, "last": null, "top": null, "per": null}'
    How many nights was my HRV under 40?: '{"measure": "number of days", "calculate": "count", "period": "all time", "workout": null, "only_if": {"measure": "heart rate variability", "comparison": "less than", "value": 40, "unit": null, "on": "same day"}, "last": null, "top": null, "per": null}'
    How far did I go in my last 4 swims?: '{"measure": "workout distance", "calculate": "total", "period": "all time", "workout": "swim", "only_if": null, "last": 4, "top": null, "per": null}'
    Meine 3 Tage mit den meisten Schritten im Mai?: '{"measure": "steps", "calculate": "highest", "period": "may", "workout": null, "only_if": null, "last": null, "top": 3, "per": null}'
    My resting pulse the last time I did yoga?: '{"measure": "resting heart rate", "calculate": "latest", "period": "all time", "workout": "yoga", "only_if": null, "last": null, "top": null, "per": null}'
semantic_search:
  picks:
    personal question:
      find_in_notes: a name, a place, a tip or anything else from their own past
      when_last: when they last did or mentioned something
  fill: "`query` is one to three key words to look for in their notes, in the message's language."
  arguments: [query]
  speaks_for_itself: true
  examples:
    Where did we eat that great ramen?: '{"query": "ramen restaurant"}'
analyse_effect:
  picks:
    personal question:
      habit_effect: whether wine, coffee, sport or another habit affects their sleep, mood or health
  fill: "`factor` is the habit, in one English word. `metric` takes: sleep_hours, sleep_score, hrv, hrv_sdnn, resting_hr, body_battery, steps, stress, or a feeling or symptom such as mood or headache."
  arguments: [factor, metric]
  speaks_for_itself: true
  examples:
    Is beer bad for my sleep?: '{"factor": "beer", "metric": "sleep_score"}'
    Hilft Yoga meiner HRV?: '{"factor": "yoga", "metric": "hrv"}'
compare_periods:
  picks:
    request:
      compare_periods: compare their health in two months or weeks
  fill: Give the first and the last day of each period.
  arguments: [first_from, first_to, second_from, second_to]
  speaks_for_itself: true
  examples:
    This past week against the one before: '{"first_from": "6 days ago", "first_to": "today", "second_from": "13 days ago", "second_to": "7 days ago"}'
trend_chart:
  picks:
    request:
      chart: draw a chart or graph
  fill: Give only the metrics that they name.
  arguments: [metrics, date_from, date_to]
  speaks_for_itself: true
  examples:
    Graph my steps for the past two weeks: '{"metrics": ["steps"], "date_from": "13 days ago", "date_to": "today"}'
    Chart the last month of HRV: '{"metrics": ["hrv"], "date_from": "29 days ago", "date_to": "today"}'
    Plot stress and sleep: '{"metrics": ["stress", "sleep_hours"], "date_from": null, "date_to": null}'
start_experiment:
  picks:
    request:
      experiment: start an experiment, to test a change of habit
  fill: "`change` is the daily rule, in their words. `outcome` is the figure that it should improve: sleep_hours, sleep_score, hrv, hrv_sdnn, resting_hr, body_battery, steps, stress, or a feeling or symptom such as mood or headache."
  arguments: [change, outcome]
  examples:
    Let's try a walk after dinner and see what my stress does: '{"change": "a walk after dinner", "outcome": "stress"}'
create_event:
  picks:
    request:
      add_event: put a meeting, appointment or other event into the calendar
  fill: "`at` is null for an event that takes the whole day."
  arguments: [title, day, at, minutes, location]
  examples:
    Book a haircut with Lena for Thursday at 4: '{"title": "Haircut with Lena", "day": "next Thursday", "at": "16:00", "minutes": null, "location": null}'
    Add a two-hour workshop next Monday, 9:30, at the library: '{"title": "Workshop", "day": "next Monday", "at": "09:30", "minutes": 120, "location": "the library"}'
change_event:
  picks:
    request:
      cancel_event: cancel a class, meeting or other event
      move_event: move an event to another time
  fill: "`title` is a word of the event's name, and `day` the day that it is on now."
  arguments: [action, title, day, new_day, new_at]
  examples:
    Call off next Monday's tennis: '{"action": "cancel", "title": "tennis", "day": "next Monday", "new_day": null, "new_at": null}'
    Shift tomorrow's haircut to Thursday at 3: '{"action": "move", "title": "haircut", "day": "tomorrow", "new_day": "next Thursday", "new_at": "15:00"}'
send_message:
  picks:
    request:
      send_message: send someone a text message or an email
  fill: "`text` is the message itself, as they would write it. Only an email has a `subject`."
  arguments: [by, to, text, subject]
  examples:
    Set an alarm for six, and tell Omar I'm running late: '{"by": "message", "to": "Omar", "text": "I''m running late", "subject": null}'
    Write Ines an email that the keys are at reception: '{"by": "email", "to": "Ines", "text": "The keys are at reception.", "subject": "Keys"}'
web_search:
  picks:
    general question:
      internet: weather, news, results or opening hours
    request:
      search_web: look something up online
  fill: "`query` is what to type into a search engine."
  arguments: [query]
fetch_url:
  picks:
    request:
      open_link: read or summarise a link
  fill: Copy the link exactly.
  arguments: [url]
undo:
  picks:
    request:
      undo: take back the last thing, as in "scrap that"
  arguments: []
create_note:
  picks:
    request:
      vault_page: create a note with a name of its own in the vault
  fill: "`path` is the note's name, after its folder if they give one. `content` is its text, in Markdown."
  arguments: [path, content]
export_context:
  picks:
    request:
      export_file: give them their own data as a file
  fill: "`as_json` is true only if they ask for JSON."
  arguments: [as_json, date_from, date_to]
  speaks_for_itself: true
  examples:
    Export the past three weeks: '{"as_json": false, "date_from": "20 days ago", "date_to": "today"}'
search_products:
  picks:
    request:
      prices: find the best price for a product
  arguments: [product]
suggest_timezone:
  picks:
    statement:
      just_landed: they have just arrived in a distant city
  fill: "`zone` is that city's time zone."
  arguments: [zone]
  examples:
    Touched down in Boston: '{"zone": "America/New_York"}'
search_tools:
  picks:
    request:
      other_job: any other job, such as on the Mac, with documents or at work
  fill: "`query` is two or three English words for the kind of tool that is needed."
  arguments: [query]
  examples:
    Play some jazz on the Mac: '{"query": "mac play music"}'
    What did that PDF say about the deposit?: '{"query": "read document"}'
