# How a reply says that something was done, as regular expressions that ignore case.
# These hold in any turn.
claims:
  - |-
    \bI(?:'ve| have)? \w+ed\b[^.]*(?:,| and) (?:\w+ly |then |also )*(?:saved|logged|added|deleted|removed|cancell?ed|booked|forwarded|sent|e-?mailed|scheduled|set (?:a|the|your))\b
  - |-
    \bI(?:'ve| have)? (?:\w+ly |just |now |also |already |gone ahead and )*(?:saved|noted|logged|recorded|added|stored|jotted|scheduled|updated|deleted|removed|cancell?ed|rescheduled|booked|forwarded|messaged|texted|e-?mailed|made a note|taken note|let \w+ know|forgotten|undone|corrected|filed|exported|(?:written|wrote|set|created|changed|moved|sent|marked|put|started|ticked|told) (?:it|that|this|them|your?|the|an?|up|both|(?-i:[A-Z]\w+)))\b
  - |-
    \bI(?:'ll| will| am going to|'m going to) (?:\w+ly |be sure to |ensure to |make sure to |now |also )*(?:remember|remind|save|note|log|record|add|set|schedule|send|put|make a note|keep (?:that|this|it) in mind|ping|nudge|notify|let \w+ know)\b
  - |-
    \bI(?:'m| am) (?:now )?(?:saving|noting|logging|recording|adding|setting|scheduling|sending|creating|moving|deleting)\b|\bconsider it done
  - |-
    \b(?:habe|hab|ist|wurde)\b[^.]{0,70}\b(?:gespeichert|notiert|eingetragen|hinzugefügt|festgehalten|vermerkt|gemerkt|gestellt|eingerichtet|erstellt|gelöscht|verschoben|gesendet|geschickt|abgesagt)\b|\bich (?:werde dich [^.]{0,60}erinnern|erinnere (?:dich|Sie)|merke mir)
  - |-
    \b(?:zapisa|zanotowa|doda|ustawi|zapamięta|usun[ąę]|wysła|przenios|utworzy|odwoła)(?:ł[ea]m|no|ono|to)\b|\b(?:przypomnę|zapamiętam|zapiszę|zapisuję)\b|\bzosta\w+ (?:zapisan|dodan|ustawion|wysłan|usunięt)
  - |-
    \b(?:he|ha sido|se ha|queda) (?:guardad|anotad|apuntad|añadid|agregad|registrad|programad|cread|enviad|eliminad|borrad|movid|cancelad)[oa]\b|\b(?:recordaré|avisaré|guardé|anoté|añadí|agregué|programé|envié)\b
  - |-
    \b(?:ai|a été|est) (?:bien )?(?:enregistr|not|ajout|programm|cré|envoy|supprim|déplac|annul|sauvegard)ée?\b|\bje (?:te|vous) (?:le )?rappellerai|\bje m'en souviendrai
  - |-
    \b(?:ho|è stat[oa]) (?:salvat|annotat|aggiunt|impostat|registrat|creat|inviat|eliminat|spostat)[oa]\b|\b(?:lo|ti) ricorderò
  - |-
    \b(?:salvei|guardei|anotei|adicionei|registrei|registei|agendei|criei|enviei|apaguei|lembrarei)\b|\bvou (?:te )?lembrar|\bfoi (?:salv|guardad|anotad|adicionad|agendad|enviad)[oa]\b
  - |-
    \b(?:heb|is)\b[^.]{0,70}\b(?:opgeslagen|genoteerd|toegevoegd|ingesteld|verstuurd|verwijderd)\b|\bik (?:zal je [^.]{0,60}herinneren|herinner je)
  - |-
    \b(?:jag har|har) (?:sparat|antecknat|lagt till|skickat)|\bjag påminner dig|\b(?:uložil|zapsal|přidal|nastavil)a? jsem|\bpřipomenu
  - |-
    \b(?:kaydettim|kaydedildi|ekledim|not aldım|ayarladım|hatırlatacağım|gönderdim)\b
  - |-
    (?<!вы )(?<!ты )\b(?:сохранил|записал|добавил|установил|поставил|запомнил|отправил|удалил|зберіг|записав|додав)а?\b|\b(?:напомню|запомню|нагадаю)\b
  - |-
    (?<!bạn )đã (?:lưu|ghi|thêm|đặt|gửi|xóa)|sẽ nhắc
  - |-
    已(?:经)?(?:为你|为您|帮你|帮您)?(?:保存|记录|记下|添加|设置|设定|发送|删除)|会[^。]{0,20}提醒[你您]|(?:保存|記録|追加|設定|登録|送信|削除|メモ)しました|(?:저장|기록|추가|설정)(?:했|되었|됐)
# These may also describe what is stored, so they do not hold where the owner asked about that.
states:
  - |-
    (?:\b(?:has|have)|'s|'ve) (?:now |just |\w+ly )?been (?:\w+ly )?(?:saved|noted|logged|recorded|added|stored|set|scheduled|created|updated|changed|moved|deleted|removed|cancell?ed|rescheduled|booked|sent|reminded|started|forgotten|marked)\b
  - |-
    \b(?:is|are|was|it's|that's) (?:now |all |\w+ly )?(?:saved|noted|logged|booked|done|deleted|cancell?ed|on (?:its|the) way|(?:in|on) your (?:diary|notes?|log|list))\b(?! (?:by|when|as|with|through|under)\b)
  - |-
    \b(?:is|are) now (?:set|scheduled|on your|in your)\b|\b(?:reminder|alarm|timer)s?(?:'s|\b[^.]{0,60} (?:is|are|was)) (?:\w+ly )?(?:set|moved|removed)\b|\byou(?:'ll| will) (?:be reminded|get a reminder)
# The same, but only at the start of a sentence, where they have no other subject: "Saved!"
openings:
  - |-
    (?:(?:note|entry|fact|reminder|task|event|message|e-?mail|meal|dose|alarm|timer) )?(?:\w+ly )?(?:saved|noted|logged|added|stored|scheduled|created|deleted|removed|cancell?ed|booked|sent|done|undone|forgotten|remembered)\b(?! right)
  - |-
    (?:(?:note|entry|fact|reminder|task|event|alarm|timer) (?:set|moved|updated|changed|recorded)|(?:you're )?all set|will do|(?:set|moved)(?: it)? (?:for|to) \w*(?:day|\d|morrow))
  - |-
    (?:gespeichert|notiert|erledigt|eingetragen|gemerkt|zapisane|zanotowane|zapamiętane|gotowe|zrobione|dodane|ustawione|guardado|anotado|apuntado|hecho|listo|noté|enregistré|c'est fait|fatto|salvato|annotato|feito|salvo|opgeslagen|genoteerd|готово|сохранено|записано|добавлено)(?![\w-])
# A claim with one of these words, or such a request, is met only by a tool with one of these in its name.
subjects:
  - words: |-
      \breminders?\b|\bremind you\b|\bbe(?:en)? reminded|\bto-?do\b|\byour list\b|erinnerung|erinnere dich|przypomn|recordatorio|rappel|promemoria|lembrete|herinner|напомн|提醒|リマイン
    request: |-
      remind me (?!(?:what|how|who|where|when|why|which|of|again)\b)|set (?:me |up )?(?:an?|the) (?:reminder|alarm|timer)|don't let me forget|erinnere? mich|przypomnij mi (?!(?:co|jak|kiedy|gdzie)\b)|(?:recuérdame|rappelle-moi|ricordami|lembr[ea]-me|me lembr[ea]|herinner me|напомни)\b
    tools: remind|undo
    denial: No reminder or task was set or changed.
  - words: |-
      (?<!you )\b(?:sent|send|sending|forwarded|messaged|texted|e-?mailed|let (?!you|me)\w+ know|gesendet|geschickt|wysłał[ea]m|enviad|envoy|inviat)
    tools: send|message|mail|export|file|paint|speak|sticker|draft|ticket
    denial: Nothing was sent.
  - words: |-
      \bI(?:'ve| have)? (?:booked|scheduled)|calendar|kalend|calendrier
    tools: event|remind|undo
    denial: Your calendar was not changed.
  - words: |-
      \b(?:food|meal|medication) log\b
    request: |-
      (?:put|add|log)\b.*\b(?:food|meal|medication) log\b|log (?:my )?(?:breakfast|lunch|dinner)\b
    tools: intake|undo
    denial: Nothing went into your food or medication log.
