# Model-labelled requests in the form of assistant/everyday_requests.yaml, by a model that had seen neither the code nor the prompts.

# Diary
- say: "bit foggy this morning, the neighbours dog was barking from like 5"
  calls: {log_daily_note: {note_content: 'dog|bark', day: '^$|2027-01-15'}}
- say: "6k along the river before work, legs heavy at first but the last bit felt great"
  calls: {log_daily_note: {note_content: 'river', day: '^$|2027-01-15'}}
- say: "forgot to say, on wednesday I had a long call with my brother and we finally cleared the air. such a relief"
  calls: {log_daily_note: {note_content: 'brother', day: '2027-01-13'}}
- say: "Hab gerade zehn Minuten meditiert, bin jetzt viel ruhiger als beim Aufstehen"
  calls: {log_daily_note: {note_content: 'medit', day: '^$|2027-01-15'}}
- say: "so um the standup just ended and they actually liked my proposal which I did not expect at all so yeah pretty proud of myself right now"
  calls: {log_daily_note: {note_content: 'proposal', day: '^$|2027-01-15'}}
- say: "wczoraj cały dzień bolały mnie plecy, chyba od siedzenia przy biurku"
  calls: {log_daily_note: {note_content: 'plec|back', day: '2027-01-14'}}
- say: "first sunny morning in ages, walked the long way to the ofice and loved it"
  calls: {log_daily_note: {note_content: 'sunny|walk', day: '^$|2027-01-15'}}

# Reminders and to-dos
- say: "ping me at 4pm to pick up the parcel"
  calls: {set_reminder: {text: 'parcel', when: '16|\b4|four'}}
- say: "todo: descale the kettle"
  calls: {set_reminder: {text: 'kettle', when: '^$'}}
- say: "recuérdame mañana a las 11 que tengo que regar las plantas"
  calls: {set_reminder: {text: 'planta|plant|regar', when: '^(?=.*(tomorrow|sat|16))(?=.*(11|eleven))'}}
- say: "every sunday at 8pm remind me to put the bins out"
  calls: {set_reminder: {text: 'bin', when: '^(?=.*(every|each|weekly|sundays))(?=.*sun)(?=.*(8|20:00|eight))'}}
- say: "push the dentist reminder to tuesday, same time"
  calls: {change_reminder: {which: 'dentist|^#?\d+$', action: '^$|change', when: 'tue|19'}}
- say: "already rang the dentist, you can tick that off"
  calls: {change_reminder: {which: 'dentist|^#?\d+$', action: 'done'}}
  also: [log_daily_note]

# Sleep, days, plans and old notes
- say: "how'd i sleep"
  calls: {fetch_context: {date_from: '^$|2027-01-(0\d|1[0-5])', date_to: '^$|2027-01-1[56]'}}
- say: "Qu'est-ce que j'ai de prévu mardi prochain ?"
  calls: {fetch_context: {date_from: '2027-01-1\d', date_to: '^$|2027-01-(19|2\d)'}}
- say: "what did I get up to on new years eve again?"
  calls: {fetch_context: {date_from: '2026-12-(2\d|3[01])', date_to: '^$|2026-12-31|2027-01'}}
- say: "whats still open on my todo list"
  calls: {list_reminders|fetch_context: {}}
- say: "I wrote something a while back about a book someone recommended to me, can you dig it up?"
  calls: {semantic_search: {query: 'book|read'}}
- say: "Hoeveel stappen heb ik gisteren gezet?"
  calls: {fetch_context: {date_from: '^$|2027-01-(0\d|1[0-4])', date_to: '^$|2027-01-1[45]'}}
- say: "have i ever mentioned my knee hurting before"
  calls: {semantic_search: {query: 'knee'}}

# Facts
- say: "keep in mind that I'm allergic to penicillin"
  calls: {save_fact: {statement: 'penicillin'}}
- say: "for future reference my sister's name is Inês and she lives in Ghent"
  calls: {save_fact: {statement: 'In[eê]s|Ghent'}}

# Meals and medicines
- say: "breakfast was porridge with banana and walnuts"
  calls: {log_intake: {kind: 'food', name: 'porridge|oat|banana|walnut', day: '^$|2027-01-15'}}
  also: [log_daily_note]
- say: "took 2 ibuprofen at 8, the 200mg ones"
  calls: {log_intake: {kind: 'medication', name: 'ibuprofen', dose: '^2(\.0+)?$', day: '^$|2027-01-15', at: '\b0?8|T08'}}
- say: "ho appena preso una compressa di vitamina D"
  calls: {log_intake: {kind: 'medication', name: 'vitamin', dose: '^$|^1(\.0+)?$', day: '^$|2027-01-15'}}

# Calendar
- say: "put lunch with Rui in my calendar, thursday the 21st at 1pm, Café Aviz"
  calls: {create_event: {title: 'Rui', day: '2027-01-21', at: '13:00'}}
- say: "move the haircut to 5pm, same day"
  after: "add a haircut to my calendar for 26 january at 3pm"
  calls: {change_event: {action: 'move', title: 'hair', new_day: '^$|2027-01-26', new_at: '17:00'}}

# Statistics, charts and an experiment
- say: "does wine actually mess with my hrv or am i imagining it"
  calls: {analyse_effect: {factor: 'wine', metric: 'hrv'}}
- say: "was I more stressed in december than in november?"
  calls: {compare_periods: {first_from: '2026-1[12]-01', first_to: '2026-(11-30|12-31)', second_from: '2026-1[12]-01', second_to: '2026-(11-30|12-31)'}}
- say: "Zeig mir mal meinen Ruhepuls seit Anfang Oktober als Diagramm"
  calls: {trend_chart: {metrics: 'resting_hr', date_from: '2026-10-01', date_to: '^$|2027-01-1[45]'}}
- say: "lets start an experiment today: no phone after 10pm, and see if my sleep score goes up"
  calls: {start_experiment: {change: 'phone|screen', outcome: 'sleep_score'}}

# The web
- say: "is it going to rain here tomorrow?"
  calls: {web_search: {query: 'Porto'}}
  also: [fetch_url]
- say: "what time does the Serralves museum close on sundays"
  calls: {web_search: {query: 'Serralves'}}
  also: [fetch_url]

# Small talk and general questions
- say: "morning! how are you doing"
- say: "ile to jest 350 stopni Fahrenheita w Celsjuszach?"

# A message
- say: "message Marta that I'll be 15 min late, she can start without me"
  calls: {send_message: {to: 'Marta', text: '15|fifteen', by: '^$|message'}}

# Follow-ups
- say: "actually no, scrap that"
  after: "remind me at noon to book the car service"
  calls: {undo|change_reminder: {which: '^$|car|service|^#?\d+$', action: '^$|delete'}}
- say: "oops I meant Pedro, not Paulo"
  after: "bumped into Paulo on the metro this morning, really nice to catch up"
  calls: {correct_last_note: {note_content: 'Pedro'}}

# Rarer jobs
- say: "make a note in obsidian called Ski packing list with goggles, gloves, thermals and sunscreen"
  calls: {create_note|ask_vault_agent: {}}
- say: "export all my december data as json pls"
  calls: {export_context: {as_json: 'True', date_from: '2026-12-01', date_to: '2026-12-31'}}
