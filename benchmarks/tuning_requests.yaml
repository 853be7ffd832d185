# Model-labelled requests in the form of assistant/everyday_requests.yaml. The guided prompts were tuned on them.
- say: "woke up with a stiff neck, probably from reading on the sofa till 1"
  calls: {log_daily_note: {note_content: 'neck'}}
- say: "Standup went way better than I feared, Rui actually backed my proposal. Feeling pretty light now"
  calls: {log_daily_note: {note_content: 'Rui|proposal'}}
- say: "15 min meditation done, head was all over the place tho"
  calls: {log_daily_note: {note_content: 'meditat'}}
- say: "forgot to say, on wednesday i ran 7k along the river in the drizzle"
  calls: {log_daily_note: {note_content: '7|river', day: '2027-01-13'}}
- say: "Heute früh endlich mal wieder mit Papa telefoniert, hat richtig gutgetan"
  calls: {log_daily_note: {note_content: 'Papa|dad|father|Vater'}}
- say: "wczoraj cały dzień bolała mnie głowa i nic nie zrobiłem"
  calls: {log_daily_note: {note_content: 'głow|head', day: '2027-01-14'}}
- say: "sorry, it was the left knee not the right"
  after: "right knee a bit sore on the stairs this morning"
  calls: {correct_last_note: {note_content: 'left'}}
- say: "remind me at 4 this afternoon to pick up the dry cleaning"
  calls: {set_reminder: {text: 'dry.?clean', when: '\b4|16|four'}}
- say: "todo: descale the kettle"
  calls: {set_reminder: {text: 'kettle', when: '^$'}}
- say: "can you ping me sunday at 7pm about puting the recycling out"
  calls: {set_reminder: {text: 'recycl', when: '(?=.*(sun|17))(?=.*(\b7|19|seven))'}}
- say: "recuérdame mañana a las 10 que tengo que pagar la factura del gas"
  calls: {set_reminder: {text: 'gas', when: '(?=.*(tomorrow|sat|16))(?=.*(10|ten))'}}
- say: "push the dentist reminder to tuesday, same time"
  calls: {change_reminder: {which: 'dentist|1', action: '^(change)?$', when: 'tue|19'}}
- say: "what's still open on my to do list"
  calls: {list_reminders|fetch_context: {}}
- say: "ah no, scrap that"
  after: "remind me in 2 hours to book the car inspection"
  calls: {undo|change_reminder: {}}
- say: "was last night's sleep as bad as it felt?"
  calls: {fetch_context: {date_from: '^$|2027-01-(0\d|1[0-5])', date_to: '^$|2027-01-1[45]'}}
- say: "Combien de pas j'ai fait hier ?"
  calls: {fetch_context: {date_from: '^$|2027-01-(0\d|1[0-4])', date_to: '^$|2027-01-1[45]'}}
- say: "anything in the calendar next tuesday?"
  calls: {fetch_context: {date_from: '2027-01-1[5-9]', date_to: '2027-01-(19|2\d)'}}
- say: "what did I get up to on new years eve again"
  calls: {fetch_context: {date_from: '2026-12-(2\d|3[01])'}}
- say: "give me a quick recap of my week so far"
  calls: {fetch_context: {date_from: '^$|2027-01-(0[89]|1[01])', date_to: '^$|2027-01-1[4-7]'}}
- say: "I wrote down the name of a good physio at some point, can you dig it up"
  calls: {semantic_search: {query: 'physi'}}
- say: "Was hatte ich mir damals zum Thema Wohnungskauf notiert?"
  calls: {semantic_search: {query: 'Wohnung|apartment|flat|propert|Immobil|home|house'}}
- say: "did i ever mention anything about learning the piano?"
  calls: {semantic_search: {query: 'piano'}}
- say: "Keep in mind that I'm allergic to penicillin"
  calls: {save_fact: {statement: 'penicillin'}}
- say: "I don't live in Porto anymore btw, I live in Braga now"
  calls: {save_fact|change_fact: {statement: 'Braga|Porto'}}
  also: [save_fact, change_fact, log_daily_note]
- say: "breakfast: porridge w/ banana and walnuts"
  calls: {log_intake: {kind: 'food', name: 'porridge|oat'}}
  also: [log_daily_note]
- say: "ho preso 400 mg di ibuprofene alle 8"
  calls: {log_intake: {kind: 'medication', name: 'ibuprofen', dose: '400', at: '\b0?8|T08'}}
- say: "put lunch with Marta in the calendar, thursday 21st 12:30 at Cafe Santiago"
  calls: {create_event: {title: 'Marta', day: '2027-01-21|thu', at: '12:30'}}
- say: "barber called, move tomorrow's haircut in my calendar to 3pm"
  after: "add haircut to my calendar tomorrow at 11am"
  calls: {change_event: {action: 'move', title: 'hair', new_at: '15:00'}}
- say: "does wine actually mess with my hrv or am I imagining it"
  calls: {analyse_effect: {factor: 'wine', metric: 'hrv'}}
- say: "did I walk more in december than in november?"
  calls: {compare_periods: {first_from: '2026-1[12]-01', first_to: '2026-(11-30|12-31)', second_from: '2026-1[12]-01', second_to: '2026-(11-30|12-31)'}}
- say: "graph of resting heart rate since october 1st pls"
  calls: {trend_chart: {metrics: 'resting_hr', date_from: '2026-10-01'}}
- say: "pokaż wykres stresu z ostatnich 30 dni"
  calls: {trend_chart: {metrics: 'stress', date_from: '^$|2026-12-1[4-8]'}}
- say: "Let's run an experiment starting today: no coffee after noon, and see if my sleep score goes up"
  calls: {start_experiment: {change: 'coffee|caffeine', outcome: 'sleep_score'}}
- say: "is it going to rain in porto tomorrow"
  calls: {web_search: {query: 'Porto'}}
  also: [fetch_url]
- say: "Hoe laat gaat het Rijksmuseum aanstaande zondag open? Zoek het even op"
  calls: {web_search: {query: 'Rijksmuseum'}}
  also: [fetch_url]
- say: "morning! finally friday eh"
- say: "whats the difference between baking soda and baking powder"
- say: "message Ana that I'll be 15 minutes late"
  calls: {send_message: {to: 'Ana', text: '15|fifteen', by: '^(message)?$'}}
- say: "make a note in obsidian called Hiking packing list with boots, rain jacket, headlamp and blister plasters"
  calls: {create_note|ask_vault_agent: {}}
- say: "export all my december data as json"
  calls: {export_context: {as_json: 'True', date_from: '2026-12-01', date_to: '2026-12-31'}}
