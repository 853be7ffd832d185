# Model-labelled and made up: no real person's diary.
known: [wine, coffee, running, meditation, headache, mood]
passages:
  - date: 2026-01-12
    text: "Two glasses of red with dinner and now my head is pounding."
    habits:
      - {name: wine, also: [red wine, alcohol]}
    symptoms:
      - {name: headache, also: [head pounding]}
  - date: 2026-01-15
    text: "Ran 5k before work. Mood 4/5."
    habits:
      - {name: running, also: [run]}
    symptoms:
      - {name: mood, rating: 4}
  - date: 2026-01-18
    text: "No coffee today. Headache by eleven, of course."
    habits:
      - {name: coffee, happened: false}
    symptoms:
      - {name: headache}
  - date: 2026-01-21
    text: "The tax return is a total headache. Still can't find the P60."
  - date: 2026-01-24
    text: "ok so um yesterday I had like three beers with Dev and today I've just been nauseous all morning"
    habits:
      - {name: beer, also: [alcohol], day: 2026-01-23}
      - {name: going out, also: [socialising], day: 2026-01-23, optional: true}
    symptoms:
      - {name: nausea, also: [nauseous]}
  - date: 2026-01-27
    text: "Mia was up with earache and Tom has a temperature. Rang the surgery for them both."
  - date: 2026-01-30
    text: "Took 400mg ibuprofen for my back. Back pain 6/10."
    habits:
      - {name: ibuprofen, also: [painkiller]}
    symptoms:
      - {name: back pain, also: [backache], rating: 6}
  - date: 2026-02-02
    text: "Planning to swim tomorrow if the pool has reopened."
  - date: 2026-02-05
    text: "Yoga this morning, then a twenty minute nap after lunch. Lovely."
    habits:
      - {name: yoga}
      - {name: nap, also: [napping]}
  - date: 2026-02-08
    text: "Woke up with a sore throat. Skipped the gym."
    habits:
      - {name: gym, also: [workout, exercise], happened: false}
    symptoms:
      - {name: sore throat, also: [throat pain]}
  - date: 2026-02-11
    text: "Scrolled on my phone in bed until 1 last night. Shattered today."
    habits:
      - {name: phone in bed, also: [screens in bed, screen in bed, scrolling, phone, screen, screen time], day: 2026-02-10}
    symptoms:
      - {name: fatigue, also: [tired, tiredness, shattered, exhaustion]}
  - date: 2026-02-14
    text: "Slept 7h20, watch says HRV 58 and resting pulse 52."
  - date: 2026-02-17
    text: "Espresso at 9pm, what was I thinking."
    habits:
      - {name: coffee, also: [espresso]}
      - {name: late coffee, also: [late espresso]}
  - date: 2026-02-20
    text: "Energy 3, mood 2. Nothing else to say."
    symptoms:
      - {name: energy, rating: 3}
      - {name: mood, rating: 2}
  - date: 2026-02-23
    text: "I usually run on Sundays and I get migraines when I don't eat. Must remember to tell the new GP both things."
  - date: 2026-03-03
    text: "Went for a swim on Sunday, forgot to write it down. Today my shoulder aches."
    habits:
      - {name: swimming, also: [swim], day: 2026-03-01}
    symptoms:
      - {name: shoulder pain, also: [shoulder ache, sore shoulder]}
  - date: 2026-03-01
    text: "No migraine today, touch wood."
    symptoms:
      - {name: migraine, happened: false}
  - date: 2026-03-04
    text: "right diary comma worked till midnight yesterday on the tender full stop feeling really anxious this morning full stop"
    habits:
      - {name: late work, also: [working late, worked late, overtime], day: 2026-03-03}
    symptoms:
      - {name: anxiety, also: [anxious]}
  - date: 2026-03-07
    text: "Pizza for dinner and I'm so bloated."
    habits:
      - {name: pizza}
    symptoms:
      - {name: bloating, also: [bloated]}
  - date: 2026-03-10
    text: "Dreamt I was running a marathon with a broken ankle. Odd."
  - date: 2026-03-13
    text: "Meditated for ten minutes. Stress 3/10."
    habits:
      - {name: meditation, also: [meditate]}
    symptoms:
      - {name: stress, rating: 3}
  - date: 2026-03-16
    text: "Everyone else was on the wine but I didn't touch it. Had a ginger ale."
    habits:
      - {name: wine, also: [alcohol], happened: false}
      - {name: ginger ale, also: [soda], optional: true}
  - date: 2026-03-19
    text: "Felt great all day. The magnolia is out."
  - date: 2026-03-22
    text: "Hay fever is awful today, took a cetirizine at breakfast."
    habits:
      - {name: cetirizine, also: [antihistamine]}
    symptoms:
      - {name: hay fever, also: [allergy, hayfever, allergies]}
  - date: 2026-03-25
    text: "Last week I had a horrible cough and drank far too much. Anyway, the new sofa comes on Friday."
  - date: 2026-03-28
    text: "Cycled to work and back. Left knee sore by the evening, maybe 4 out of 10."
    habits:
      - {name: cycling, also: [cycle, bike, biking]}
    symptoms:
      - {name: knee pain, also: [sore knee], rating: 4}
  - date: 2026-03-31
    text: "Forgot my vitamin D again."
    habits:
      - {name: vitamin d, happened: false}
  - date: 2026-04-03
    text: "Should I give up coffee? Would it even help? Lena swears by it."
  - date: 2026-04-06
    text: "Long one. The train was late, the printer jammed, and Gareth spent the whole meeting telling us about his sciatica and the half marathon he did anyway. I nodded along. When I finally got home I poured a whisky and sat in the dark, and only then noticed how stiff my neck was. Tomorrow I really will do my stretches."
    habits:
      - {name: whisky, also: [whiskey, alcohol]}
      - {name: train, also: [commute, travel], optional: true}
    symptoms:
      - {name: stiff neck, also: [neck stiffness, neck pain]}
  - date: 2026-04-09
    text: "Heartburn after the curry. Two Rennies."
    habits:
      - {name: curry, also: [spicy food]}
      - {name: rennie, also: [rennies, antacid]}
    symptoms:
      - {name: heartburn, also: [reflux]}
  - date: 2026-04-12
    text: "Migraine yesterday, 8/10, took sumatriptan for it at the time. Today is about catching up on email."
    habits:
      - {name: sumatriptan, also: [triptan], day: 2026-04-11}
    symptoms:
      - {name: migraine, rating: 8, day: 2026-04-11}
  - date: 2026-04-15
    text: "Smoked two cigarettes. Annoyed with myself."
    habits:
      - {name: smoking, also: [cigarette, smoke]}
    symptoms:
      - {name: annoyance, also: [annoyed], optional: true}
  - date: 2026-04-18
    text: "I'm sick of this weather and the commute will be the death of me."
  - date: 2026-04-21
    text: "Flew to Lisbon this morning. Ankles swollen."
    habits:
      - {name: flight, also: [flying, travel, fly]}
    symptoms:
      - {name: swollen ankle, also: [swollen ankles, ankle swelling, swelling]}
  - date: 2026-04-24
    text: "lifted weights at lunch uh legs mostly and had a protein shake after mood is like a four"
    habits:
      - {name: weights, also: [weight, weightlifting, lifting, strength training, gym, weight training]}
      - {name: protein shake}
    symptoms:
      - {name: mood, rating: 4}
  - date: 2026-04-27
    text: "Period cramps all afternoon. Paracetamol didn't do much."
    habits:
      - {name: paracetamol, also: [painkiller]}
    symptoms:
      - {name: period cramp, also: [cramp, cramps, period pain, menstrual cramp]}
  - date: 2026-04-30
    text: "Bought a yoga mat and a bag of decaf. Both still in the car."
  - date: 2026-05-03
    text: "Dizzy when I stood up this morning. Hadn't had breakfast."
    habits:
      - {name: breakfast, happened: false, optional: true}
      - {name: skipped breakfast, also: [skipping breakfast], optional: true}
    symptoms:
      - {name: dizziness, also: [dizzy]}
  - date: 2026-05-06
    text: "Sauna, then a cold plunge. Energy 5/5."
    habits:
      - {name: sauna}
      - {name: cold plunge, also: [ice bath, cold water]}
    symptoms:
      - {name: energy, rating: 5}
  - date: 2026-05-09
    text: "Worried I'll catch whatever is going round the office."
  - date: 2026-05-12
    text: "Had a couple of gin and tonics last night. No hangover, amazingly."
    habits:
      - {name: gin, also: [gin and tonic, alcohol], day: 2026-05-11}
    symptoms:
      - {name: hangover, happened: false}
  - date: 2026-05-15
    text: "Walked the dog for an hour in the rain. He's limping a bit, poor thing."
    habits:
      - {name: walking, also: [walk, dog walk]}
  - date: 2026-05-18
    text: "Meant to go for a run but never did."
    habits:
      - {name: running, also: [run], happened: false}
  - date: 2026-05-21
    text: "The day before yesterday I played tennis, and my elbow is hurting today."
    habits:
      - {name: tennis, day: 2026-05-19}
    symptoms:
      - {name: elbow pain, also: [sore elbow]}
  - date: 2026-05-24
    text: "Mum's chemo went OK. She's nauseous and tired but in good spirits."
  - date: 2026-05-27
    text: "hedache again, 5/10. 3 coffes this morning"
    habits:
      - {name: coffee}
    symptoms:
      - {name: headache, rating: 5}
  - date: 2026-05-30
    text: "Panic attack in the supermarket. Did some breathing exercises in the car."
    habits:
      - {name: breathing exercise, also: [breathwork, breathing]}
    symptoms:
      - {name: panic attack, also: [panic]}
  - date: 2026-06-02
    text: "The film was a 9/10, the seats about a 3."
  - date: 2026-06-05
    text: "Eczema flaring on both hands. Put the steroid cream on."
    habits:
      - {name: steroid cream, also: [steroid, cream]}
    symptoms:
      - {name: eczema, also: [eczema flare]}
  - date: 2026-06-08
    text: "No alcohol, no sugar. Mood 3."
    habits:
      - {name: alcohol, happened: false}
      - {name: sugar, happened: false}
    symptoms:
      - {name: mood, rating: 3}
  - date: 2026-06-11
    text: "so I was going to say something about the garden but I forget what um oh yes the fence man is coming Thursday and I need to move the pots"
  - date: 2026-06-14
    text: "Green tea this morning in place of coffee. Bit of brain fog until lunch."
    habits:
      - {name: green tea, also: [tea]}
      - {name: coffee, happened: false}
    symptoms:
      - {name: brain fog, also: [fog]}
  - date: 2026-06-22
    text: "Hiked up Pen y Fan on Saturday. Calves still sore today."
    habits:
      - {name: hiking, also: [hike], day: 2026-06-20}
    symptoms:
      - {name: sore calf, also: [sore calves, calf pain, muscle soreness, calf soreness]}
  - date: 2026-06-20
    text: "Threw up twice yesterday. No nausea today, thank goodness."
    symptoms:
      - {name: vomiting, also: [vomit, threw up], day: 2026-06-19}
      - {name: nausea, happened: false}
  - date: 2026-06-23
    text: "Doctor says if the rash ever comes back I should take an antihistamine."
  - date: 2026-06-26
    text: "Took melatonin last night and slept nine hours."
    habits:
      - {name: melatonin, day: 2026-06-25}
  - date: 2026-06-29
    text: "Anxiety 7/10 before the presentation. Took a propranolol."
    habits:
      - {name: propranolol, also: [beta blocker]}
    symptoms:
      - {name: anxiety, rating: 7}
  - date: 2026-07-02
    text: "Ate half a tub of ice cream, stomach ache now. Will I ever learn."
    habits:
      - {name: ice cream}
    symptoms:
      - {name: stomach ache, also: [stomach pain, stomachache]}
  - date: 2026-07-05
    text: "Ten years ago today I ran my first marathon and couldn't walk for a week."
  - date: 2026-07-08
    text: "Pilates at six. Back didn't hurt at all today."
    habits:
      - {name: pilates}
    symptoms:
      - {name: back pain, also: [backache], happened: false}
  - date: 2026-07-11
    text: "Well it's been a day. Started fine, had my coffee on the step at seven while the kids argued about a sock, then the boiler man didn't show and I spent ages on hold. By three I had that tight band round my head, a proper headache, so I took two aspirin. Jo says she's had one all week. Might have a glass of wine later, we'll see."
    habits:
      - {name: coffee}
      - {name: aspirin, also: [painkiller]}
    symptoms:
      - {name: headache}
  - date: 2026-07-14
    text: "Ears ringing all day after last night's gig."
    habits:
      - {name: gig, also: [concert, loud music, going out], day: 2026-07-13}
    symptoms:
      - {name: tinnitus, also: [ears ringing, ear ringing, ringing ear]}
  - date: 2026-07-17
    text: "Bad day."
  - date: 2026-07-20
    text: "Can of Red Bull at lunch, palpitations an hour later."
    habits:
      - {name: red bull, also: [energy drink]}
    symptoms:
      - {name: palpitation, also: [palpitations, heart palpitation]}
  - date: 2026-07-23
    text: "Didn't meditate yesterday but I did today."
    habits:
      - {name: meditation, also: [meditate], happened: false, day: 2026-07-22}
      - {name: meditation, also: [meditate]}
  - date: 2026-07-26
    text: "Sam ran 10k and then had four pints. I don't know how he does it."
  - date: 2026-07-29
    text: "Blocked nose and a cough. Energy two out of five."
    symptoms:
      - {name: blocked nose, also: [congestion, stuffy nose]}
      - {name: cough, also: [coughing]}
      - {name: energy, rating: 2}
  - date: 2026-08-01
    text: "um five a side tonight and I twisted my ankle it's pretty painful iced it when I got in"
    habits:
      - {name: football, also: [five a side, soccer, five-a-side]}
      - {name: ice, also: [icing, ice pack], optional: true}
    symptoms:
      - {name: ankle pain, also: [twisted ankle, ankle sprain, sprained ankle]}
  - date: 2026-08-04
    text: "From Monday: no wine, bed by ten, gym three times a week."
  - date: 2026-08-07
    text: "Toothache woke me this morning. Rang the dentist."
    symptoms:
      - {name: toothache, also: [tooth pain]}
  - date: 2026-08-10
    text: "Had a latte at eight this morning, no wait, it was a tea. Mood 4."
    habits:
      - {name: tea}
      - {name: coffee, also: [latte], happened: false, optional: true}
    symptoms:
      - {name: mood, rating: 4}
  - date: 2026-08-13
    text: "Really irritable all day, snapped at everyone. Physio exercises done at least."
    habits:
      - {name: physio exercise, also: [physio, physiotherapy]}
    symptoms:
      - {name: irritability, also: [irritable]}
  - date: 2026-08-16
    text: "Read an article saying that naps and red wine both affect blood pressure. Who knew."
  - date: 2026-08-19
    text: "Played video games until 2am last night, eyes dry and gritty today."
    habits:
      - {name: video game, also: [video games, gaming, late gaming], day: 2026-08-18}
      - {name: late night, also: [staying up late], day: 2026-08-18, optional: true}
    symptoms:
      - {name: dry eye, also: [dry eyes, gritty eyes]}
  - date: 2026-08-22
    text: "Mood yesterday was a 2, today a 4."
    symptoms:
      - {name: mood, rating: 2, day: 2026-08-21}
      - {name: mood, rating: 4}
  - date: 2026-08-25
    text: "Iron tablet with breakfast. Constipated, again."
    habits:
      - {name: iron, also: [iron tablet, iron supplement]}
    symptoms:
      - {name: constipation, also: [constipated]}
  - date: 2026-08-28
    text: "That bill nearly gave me a heart attack. Paid it anyway."
  - date: 2026-08-31
    text: "Drove six hours to Dad's. Lower back is killing me."
    habits:
      - {name: driving, also: [drive, long drive, travel]}
    symptoms:
      - {name: back pain, also: [lower back pain, backache]}
  - date: 2026-09-03
    text: "Neither a headache nor any dizziness today. Magnesium as usual this morning."
    habits:
      - {name: magnesium}
    symptoms:
      - {name: headache, happened: false}
      - {name: dizziness, also: [dizzy], happened: false}
  - date: 2026-09-06
    text: "Felt low and lonely most of the day. Made myself go out for a walk, which helped a little."
    habits:
      - {name: walking, also: [walk]}
    symptoms:
      - {name: low mood, also: [feeling low, sadness, low]}
      - {name: loneliness, also: [lonely]}
  - date: 2026-09-09
    text: "Hope I don't get seasick on the ferry. Packing ginger tablets just in case."
  - date: 2026-09-14
    text: "Prosecco at Nina's leaving do on Friday, and a headache the whole of Saturday."
    habits:
      - {name: prosecco, also: [wine, alcohol], day: 2026-09-11}
      - {name: party, also: [going out, leaving do], day: 2026-09-11, optional: true}
    symptoms:
      - {name: headache, day: 2026-09-12}
  - date: 2026-09-15
    text: "hey so quick note did thirty minutes on the rowing machine no wine tonight focus was about six out of ten"
    habits:
      - {name: rowing, also: [rowing machine, row]}
      - {name: wine, happened: false}
    symptoms:
      - {name: focus, also: [concentration], rating: 6}
  - date: 2026-09-18
    text: "Watched the cycling on TV at my brother's. He has given up beer, apparently."
    habits:
      - {name: tv, also: [television], optional: true}
  - date: 2026-09-21
    text: "Two puffs of the inhaler after getting wheezy on the stairs."
    habits:
      - {name: inhaler}
    symptoms:
      - {name: wheezing, also: [wheeze, wheezy]}
  - date: 2026-09-24
    text: "Gestern Abend zwei Bier getrunken, heute Kopfschmerzen."
    habits:
      - {name: bier, also: [beer, alkohol, alcohol], day: 2026-09-23}
    symptoms:
      - {name: headache, also: [kopfschmerzen, kopfschmerz]}
  - date: 2026-09-27
    text: "Heute keinen Kaffee. Stimmung 3/5. Lukas hat Fieber."
    habits:
      - {name: coffee, also: [kaffee], happened: false}
    symptoms:
      - {name: mood, also: [stimmung], rating: 3}
  - date: 2026-09-30
    text: "Morgen will ich endlich wieder joggen gehen."
  - date: 2026-10-03
    text: "Hoy corrí media hora y ahora me duele la rodilla."
    habits:
      - {name: running, also: [correr, run]}
    symptoms:
      - {name: dolor de rodilla, also: [knee pain, rodilla]}
  - date: 2026-10-06
    text: "Anoche tomé vino. Hoy ansiedad 6/10."
    habits:
      - {name: wine, also: [vino], day: 2026-10-05}
    symptoms:
      - {name: ansiedad, also: [anxiety], rating: 6}
  - date: 2026-10-09
    text: "Mi hermana tiene migraña otra vez. Mañana la llamo."
  - date: 2026-10-12
    text: "Petite sieste après le déjeuner. Pas de migraine aujourd'hui."
    habits:
      - {name: sieste, also: [nap]}
    symptoms:
      - {name: migraine, happened: false}
  - date: 2026-10-15
    text: "Hier, une heure de natation. Ce matin j'ai mal au dos."
    habits:
      - {name: natation, also: [swimming, swim], day: 2026-10-14}
    symptoms:
      - {name: mal de dos, also: [mal au dos, back pain, dos]}
  - date: 2026-10-18
    text: "Wczoraj pracowałam do północy. Dziś boli mnie głowa, wzięłam ibuprofen."
    habits:
      - {name: praca do późna, also: [late work, praca do północy, working late, późna praca, praca], day: 2026-10-17}
      - {name: ibuprofen}
    symptoms:
      - {name: headache, also: [ból głowy]}
  - date: 2026-10-21
    text: "Rano joga, nastrój 5/5. Kasia jest przeziębiona."
    habits:
      - {name: joga, also: [yoga]}
    symptoms:
      - {name: mood, also: [nastrój], rating: 5}
  - date: 2026-10-24
    text: "Stamattina due caffè e poi bruciore di stomaco."
    habits:
      - {name: coffee, also: [caffè]}
    symptoms:
      - {name: bruciore di stomaco, also: [heartburn, bruciore]}
  - date: 2026-10-27
    text: "Hoje não bebi vinho. Muito cansaço o dia todo."
    habits:
      - {name: wine, also: [vinho], happened: false}
    symptoms:
      - {name: cansaço, also: [fatigue, tiredness]}
  - date: 2026-10-30
    text: "Vanmiddag een uur gefietst. Vanavond een beetje misselijk."
    habits:
      - {name: fietsen, also: [cycling, gefietst, bike]}
    symptoms:
      - {name: misselijkheid, also: [misselijk, nausea]}
  - date: 2026-11-02
    text: "Вчера выпил пива, сегодня изжога."
    habits:
      - {name: пиво, also: [beer, alcohol], day: 2026-11-01}
    symptoms:
      - {name: изжога, also: [heartburn]}
  - date: 2026-11-05
    text: "Mediterade i morse. Ingen huvudvärk idag."
    habits:
      - {name: meditation, also: [meditera]}
    symptoms:
      - {name: headache, also: [huvudvärk], happened: false}
