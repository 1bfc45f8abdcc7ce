"""The usual title for acceptance criteria, language by language, as regular expressions.

Most languages have several words for each half of it, so each row pairs any with any.
"""

# ruff: noqa: RUF001
from typing import Final

_BY_LANGUAGE: Final = {
    "English": r"acceptance[ _-]?(?:criteri(?:as?|on)|scenarios?|conditions)",
    "French": r"(?:crit[eè]res?|conditions|sc[eé]narios) "
    r"(?:d['\u2019 ]accepta(?:tion|nce|bilit[eé])|de recette)",
    "Spanish, Galician": r"(?:criterios?|condiciones|escenarios) de aceptaci[oó]n",
    "Portuguese": r"(?:crit[eé]rios?|cen[aá]rios) de aceit(?:a[cç][aã]o|e)",
    "Catalan": r"criteris d['\u2019]acceptaci[oó]",
    "Italian": r"(?:criteri|scenari) (?:di |d['\u2019])accetta(?:zione|bilit[aà])",
    "Romanian": r"criterii(?:le)? de accepta(?:re|n[tțţ][aă])",
    "German": r"(?:akzeptanz|abnahme|annahme)[ -]?(?:kriteri(?:en|um)|szenarien)",
    "Dutch, Afrikaans": r"(?:acceptatie|aanvaardings)[ -]?[ck]riteria",
    "Swedish, Danish, Norwegian": r"(?:a[ck][cs]ept(?:ans|ance|anse|erings)?"
    r"|god(?:k[aä]nnande|kendelses|kjennings))[ -]?kriteri(?:er|um)",
    "Icelandic": r"samþykk(?:is|tar)(?:viðmið|skilyrði)",
    "Finnish": r"hyväksy(?:mis|ntä)(?:kriteerit|ehdot)",
    "Estonian": r"(?:vastuvõtu|vastuvõtmise|aktsepteerimis(?:e)?) ?kriteeriumid",
    "Latvian": r"(?:pieņemšanas|akceptēšanas|akcepta) kritēriji",
    "Lithuanian": r"(?:priėmimo|priimtinumo) kriterijai",
    "Polish": r"(?:kryteria|warunki) (?:akceptac(?:ji|yjne)|odbioru|przyj[eę]cia)",
    "Czech, Slovak": r"akcepta[cč]n[ií]?[eé]? krit[eé]ri[aá]"
    r"|krit[eé]ri[aá] (?:p[rř]ijet[ií]|prijatia|p[rř]ijatelnosti|akcept[aá]ci?e)",
    "Hungarian": r"elfogad[aá]si (?:krit[eé]riumok|felt[eé]telek)",
    "Croatian, Bosnian, Serbian, Slovene": r"(?:kriterij(?:um)?i|merila) (?:za )?"
    r"(?:prihva[tćc]\w{2,8}|sprejem\w{0,8})|sprejemn[ia] (?:kriteriji|merila)",
    "Albanian": r"kriteret e pranimit",
    "Basque": r"onarpen[ -]irizpideak",
    "Greek": r"κριτ[ηή]ρια αποδοχ[ηή]ς",
    "Turkish": r"kabul (?:kr[iİ]terler[iİ]|kriteri|ölçütleri|koşulları|şartları|senaryoları)",
    "Azerbaijani": r"qəbul (?:meyarları|kriteriyaları)",
    "Uzbek": r"qabul (?:qilish )?mezonlari",
    "Slavic, in Cyrillic": r"кр[иы]т[еэ]р\w{2,6} (?:за |на )?"
    r"(?:при[её]м|принят|прийн|прийм|прым|прихва|прифа)\w{1,9}|при[её]мочные критерии",
    "Kazakh": r"қабылдау (?:критерийлері|шарттары|өлшемдері)",
    "Mongolian": r"хүлээн (?:авах|зөвшөөрөх) шалгуур\w{0,4}",
    "Georgian": r"მიღების კრიტერიუმები",
    "Armenian": r"ընդունման չափանիշներ",
    "Hebrew": r"(?:קריטריונים|קריטריוני|תנאי) [לה]?קבלה",
    "Arabic": r"(?:معايير|شروط) القبول",
    "Persian": r"(?:مع[یي]ار[\u200c ]?ها[یي]|معیار|شرایط) پذ[یي]رش",
    "Urdu": r"قبولیت (?:کے|کا) معیار(?:ات)?",
    "Hindi, Marathi, Nepali": r"स्वी(?:कृति|कृती|कार्यता) (?:के )?(?:मानदंड|मानदण्ड|मापदंड|मापदण्ड|निकष)",
    "Bengali": r"(?:গ্রহণযোগ্যতার|গ্রহণের|স্বীকৃতির) (?:মানদণ্ড|শর্তাবল[ীি])",
    "Tamil": r"(?:ஏற்பு|ஏற்றுக்கொள்ளும்|ஏற்றுக்கொள்ளல்) அளவுகோல்கள்",
    "Telugu": r"(?:అంగీకార|ఆమోద) ప్రమాణాలు",
    "Thai": r"(?:เกณฑ์|เงื่อนไข)(?:ใน)?(?:การ)?(?:ยอมรับ|ตรวจรับ)",
    "Vietnamese": r"(?:ti[eê]u (?:ch[ií]|chu[aẩ]n)|[dđ]i[eề]u ki[eệ]n) "
    r"(?:ch[aấ]p (?:nh|thu)[aậ]n|nghi[eệ]m thu)",
    "Indonesian, Malay": r"(?:kriteria|syarat) (?:penerimaan|keberterimaan|akseptasi)",
    "Filipino": r"(?:mga )?pamantayan (?:sa|ng) pagtanggap",
    "Swahili": r"vigezo vya (?:kukubali(?:ka|wa)?|ukubalifu)",
    "Chinese": r"(?:验收|驗收|接受|接收)(?:标准|標準|条件|條件|准则|準則|场景|場景|情境)",
    "Japanese": r"(?:受け?入れ?|受諾|承認|検収|受理|合格)(?:基準|条件|シナリオ)"
    r"|アクセプタンス・?(?:クライテリア|基準)",
    "Korean": r"(?:인수|수용|수락|승인|허용|검수|합격) ?(?:조건|기준|시나리오)",
}
ACCEPTANCE_CRITERIA: Final = "|".join(_BY_LANGUAGE.values())
