# Model-labelled requests in the form of assistant/everyday_requests.yaml, by a model that had seen neither the code nor the prompts.
- say: "cycled to the office for the first time since autumn, freezing hands but great mood"
  calls: {log_daily_note: {note_content: 'cycl|bike'}}
- say: "so um the neighbours started drilling at seven again and honestly I'm just grumpy and can't focus on anything"
  calls: {log_daily_note: {note_content: 'drill'}}
- say: "yesterday afternoon had a long walk with Tiago and we finally cleared the air"
  calls: {log_daily_note: {note_content: 'Tiago', day: '2027-01-14'}}
- say: "Petit footing de 5 km ce matin, jambes lourdes mais content d'être sorti"
  calls: {log_daily_note: {note_content: '5|footing'}}
- say: "hoy estoy bastante nervioso por la presentación, tengo un nudo en el estómago"
  calls: {log_daily_note: {note_content: 'presenta'}}
- say: "Dinsdag was ik met Sanne naar de bioscoop, echt een leuke avond gehad"
  calls: {log_daily_note: {note_content: 'Sanne', day: '2027-01-12'}}
- say: "stamattina ho meditato venti minuti e mi sento molto più calmo"
  calls: {log_daily_note: {note_content: 'medit'}}
- say: "pomyłka, to było 40 długości, nie 30"
  after: "rano byłem na basenie, przepłynąłem 30 długości"
  calls: {correct_last_note: {note_content: '40'}}
- say: "bread needs to come out of the oven in 45 min, give me a shout"
  calls: {set_reminder: {text: 'bread|oven', when: '45|forty|10:15'}}
- say: "add new bike lights to my todos, no rush"
  calls: {set_reminder: {text: 'light', when: '^$'}}
- say: "dont let me forget to cancel the gym trial on feb 2nd"
  calls: {set_reminder: {text: 'gym', when: 'feb|02-02'}}
- say: "Erinner mich heute um 18 Uhr ans Blumengießen"
  calls: {set_reminder: {text: 'Blumen|plant|flower', when: '18|\b6|six'}}
- say: "przypomnij mi w środę o 8 rano żeby oddać książki do biblioteki"
  calls: {set_reminder: {text: 'książ|bibliot|book|librar', when: '(?=.*(wed|\b20(\b|th|T)))(?=.*(8|eight))'}}
- say: "ajoute à ma liste de tâches : faire un double des clés"
  calls: {set_reminder: {text: 'cl[ée]|key', when: '^$'}}
- say: "already rang the dentist, tick that one off"
  calls: {change_reminder: {which: 'dentist|1', action: 'done'}}
  also: [log_daily_note]
- say: "que lembretes tenho para a próxima semana?"
  calls: {list_reminders|fetch_context: {}}
- say: "Wie viele Stunden hab ich die letzten drei Nächte geschlafen?"
  calls: {fetch_context: {date_from: '^$|2027-01-(0\d|1[0-3])', date_to: '^$|2027-01-1[45]'}}
- say: "hows my body battery looking today, ok for a hard workout?"
  calls: {fetch_context: {date_to: '^$|2027-01-1[5-9]'}}
- say: "¿qué planes tengo este fin de semana?"
  calls: {fetch_context: {date_from: '2027-01-1[1-6]', date_to: '2027-01-(1[7-9]|2\d)'}}
- say: "what did i eat on monday"
  calls: {fetch_context: {date_from: '^$|2027-01-(0\d|1[01])', date_to: '^$|2027-01-1[1-5]'}}
- say: "com'è andata la mia giornata del 6 dicembre?"
  calls: {fetch_context: {date_from: '2026-12-0[1-6]', date_to: '^$|2026-12-(0[6-9]|1\d)'}}
- say: "which was that seafood place I raved about a while back?"
  calls: {semantic_search: {query: 'seafood|fish|restaurant'}}
- say: "czy pisałem kiedyś coś o pomysłach na prezent dla mamy?"
  calls: {semantic_search: {query: 'prezent|gift|present'}}
- say: "Merk dir bitte: meine Schwester heißt Lena und wohnt in Graz"
  calls: {save_fact: {statement: 'Lena'}}
- say: "please forget where I live, I'd rather not have that stored"
  calls: {change_fact: {statement: 'Porto|live', action: 'forget'}}
- say: "ontem ao jantar comi bacalhau com batatas"
  calls: {log_intake: {kind: 'food', name: 'bacalhau|cod', day: '2027-01-14|yesterday'}}
  also: [log_daily_note]
- say: "just took vit D, 2000 IU"
  calls: {log_intake: {kind: 'medication', name: 'vit|\bD3?\b', dose: '2[ ,.]?000'}}
- say: "Zet in mijn agenda: maandag 25 januari om 14:00 gesprek met de boekhouder, 45 minuten"
  calls: {create_event: {title: 'boekhouder|accountant|bookkeeper', day: '2027-01-25', at: '14:00', minutes: '45'}}
- say: "padel's off, take it out of the calendar"
  after: "calendar: padel on sunday at 10am"
  calls: {change_event|undo: {}}
- say: "Est-ce que la méditation fait vraiment baisser mon stress, d'après mes données ?"
  calls: {analyse_effect: {factor: 'm[ée]dit', metric: 'stress'}}
- say: "compare my sleep in july with september"
  calls: {compare_periods: {first_from: '2026-0[79]-01', first_to: '2026-(07-31|09-30)', second_from: '2026-0[79]-01', second_to: '2026-(07-31|09-30)'}}
- say: "hazme una gráfica de mis pasos y mis horas de sueño desde el 1 de noviembre"
  calls: {trend_chart: {metrics: 'steps|sleep_hours', date_from: '2026-11-01'}}
- say: "Starte ein Experiment: ab heute jeden Abend 20 Minuten spazieren, ich will sehen ob meine HRV steigt"
  calls: {start_experiment: {change: 'spazier|walk', outcome: 'hrv'}}
- say: "any train strikes announced in portugal for next week?"
  calls: {web_search: {query: 'strike|greve'}}
  also: [fetch_url]
- say: "jaki jest dzisiaj kurs euro do złotego?"
  calls: {web_search: {query: 'eur'}}
  also: [fetch_url]
- say: "grazie mille, sei un tesoro :)"
- say: "how long do you boil an egg for a runny yolk"
- say: "email joana@example.com and tell her the signed contract will be with her on monday"
  calls: {send_message: {to: 'joana', text: 'contract', by: 'email'}}
- say: "just landed in New York, here for a week"
  calls: {suggest_timezone: {zone: 'New_York'}}
  also: [log_daily_note]
- say: "find me a decent sunrise alarm clock to buy, under 60 euros"
  calls: {search_products: {product: 'sunrise|wake.?up|alarm'}}
  also: [fetch_url]
