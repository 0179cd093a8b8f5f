"""What the trade calls the common segments, their elements and their qualifiers."""

from __future__ import annotations

from typing import NamedTuple

from fidelity.tree import Kind

CODE = Kind("code")
TERM = Kind("value", "essential")
FIGURE = Kind("number", "essential")
TEXT = Kind("text")

_MARKS = {"!": TERM, "#": FIGURE, "~": TEXT}


def _coded(name: str) -> str:
    return f"{name}:{name.lstrip('!')} code list:{name.lstrip('!')} agency"


def _lines(name: str, count: int) -> str:
    return ":".join([name, *(f"{name} {number}" for number in range(2, count + 1))])


def _item(name: str) -> str:
    return f"!{name}:{name} type:{name} code list:{name} agency"


def _place(name: str) -> str:
    return f"{_coded('!' + name)}:~{name} name"


# Laid out as the segments are. `!` is essential, `#` an essential number, and `~` free text.
_SEGMENTS = {
    "UNB": "header+character set:syntax version+!sender:sender qualifier:!sender address"
    "+!recipient:recipient qualifier:!recipient address+!date:!time+!control reference+password:password qualifier"
    "+application+priority+acknowledgement request+agreement+!test indicator",
    "UNG": "header+message type+!sender:sender qualifier+!recipient:recipient qualifier+!date:!time"
    "+!group reference+agency+version:release:association code+password",
    "UNH": "header+message reference+!message type:version:release:agency:association code+access reference"
    "+transfer number:first or last",
    "UNS": "section control+section",
    "AJT": "adjustment+reason+line number",
    "ALC": "allowance or charge+!qualifier+number:description code+settlement+calculation sequence"
    f"+{_coded('service')}:~description",
    "ALI": f"additional information+country of origin+duty regime+{_lines('condition', 5).replace(':', '+')}",
    "BGM": f"document+{_coded('!type')}:~name+!number:version:revision+!function+response type",
    "CNI": "consignment+number+!document number:status",
    "CNT": "control total+!qualifier:#total:!unit",
    "COM": "communication+number or address:channel",
    "CPS": "packing level+number+parent+packaging level",
    "CTA": "contact+function+department:~name",
    "CUX": "currencies+!usage:!currency:type:#rate base+!second usage:!second currency:second type:#second rate base"
    "+#exchange rate+market",
    "DGS": "dangerous goods+regulation+!hazard class:hazard page:hazard version+!UN number+#flashpoint:!unit",
    "DIM": "dimensions+!qualifier+!unit:#length:#width:#height",
    "DOC": f"document+{_coded('type')}:~name+!number:status",
    "DTM": "date+!qualifier:!date:!format",
    "EQD": f"equipment+qualifier+{_coded('!number')}+{_coded('size and type')}+supplier+status+full or empty",
    "EQN": "number of units+#quantity:!qualifier",
    "FII": "bank+!role+!account:!holder:!holder 2:!currency"
    f"+{_coded('!bank code')}:{_coded('!branch')}:~bank name:~branch place+country",
    "FTX": f"free text+subject+function+{_coded('text code')}+{_lines('~text', 5)}+language",
    "GID": f"goods item+number+#packages:{_coded('package type')}:~package description",
    "GIN": "identity numbers+qualifier+!number:!last number",
    "IMD": f"description+format+{_coded('characteristic')}+{_coded('code')}:{_lines('~text', 2)}:language",
    "LIN": f"line+line number+action+{_item('item number')}+sub-line indicator:parent line+level+configuration",
    "LOC": f"place+!qualifier+{_place('location')}+{_place('related location')}+{_place('second related location')}",
    "MEA": "measurement+!purpose+!dimension:!significance+!unit:#value:#minimum:#maximum",
    "MOA": "amount+!qualifier:#amount:!currency:currency type:status",
    "NAD": f"party+!role+{_coded('!party id')}+{_lines('!name and address', 5)}+{_lines('!name', 5)}:name format"
    f"+{_lines('!street', 4)}+!city+!region+!postcode+!country",
    "PAC": f"packages+#quantity+level:information:terms+{_coded('type')}:~description",
    "PAI": "payment instructions+conditions:guarantee:means",
    "PAT": f"payment terms+type+{_coded('terms')}:~description+time reference:time relation:!period type:#periods",
    "PCD": "percentage+!qualifier:#percentage:basis",
    "PCI": f"package marks+instruction+{_lines('~marks', 10)}",
    "PIA": f"product id+function+{_item('item number')}+{_item('second item number')}+{_item('third item number')}",
    "PRI": "price+!qualifier:#price:type:specification:#basis:!unit",
    "QTY": "quantity+!qualifier:#quantity:!unit",
    "QVR": "quantity variance+#quantity:!qualifier+discrepancy+reason",
    "RFF": "reference+!qualifier:!number:line number:version",
    "RTE": "rate+!qualifier:#rate:#basis:!unit",
    "SEL": f"seal+!number+{_coded('sealing party')}+condition",
    "SEQ": "sequence+action+number",
    "TAX": f"tax+function+{_coded('!type')}:~name+{_coded('account')}+assessment basis"
    f"+{_coded('rate code')}:#rate:rate basis+!category+!tax number",
    "TDT": f"transport+stage+!journey+mode:~mode name+means:~means name+{_coded('!carrier')}:~carrier name+direction"
    f"+excess reason+{_coded('!vehicle')}:~vehicle name:nationality",
    "TMD": "movement+type:~description",
    "TOD": f"delivery terms+function+payment method+{_coded('!terms')}:~description",
}
_QUALIFIERS = {
    "ALC": "A allowance,C charge",
    "CNT": "1 total quantity,2 number of lines,7 total gross weight,11 number of packages,16 number of equipment",
    "DTM": "2 requested delivery date,3 invoice date,4 order date,11 despatch date,13 due date,"
    "17 estimated delivery date,35 delivery date,36 expiry date,63 latest delivery date,64 earliest delivery date,"
    "132 estimated arrival,133 estimated departure,137 document date,171 reference date,203 execution date",
    "LOC": "5 place of departure,7 place of delivery,8 destination,9 port of loading,11 port of discharge,"
    "147 stowage cell",
    "MOA": "8 allowance or charge amount,9 amount payable,77 invoice amount,79 total of lines,86 message total,"
    "124 tax amount,125 taxable amount,176 total tax,203 line amount",
    "NAD": "BY buyer,CA carrier,CF container operator,CN consignee,CZ consignor,DP delivery party,II invoice issuer,"
    "IV invoicee,MR message recipient,MS message sender,PE payee,SE seller,ST ship to,SU supplier",
    "PRI": "AAA net price,AAB gross price",
    "QTY": "1 discrete quantity,12 despatched quantity,21 ordered quantity,46 delivered quantity,"
    "47 invoiced quantity,59 units in a pack,192 free quantity",
    "RFF": "AAK despatch advice,BM bill of lading,BN booking,CR customer reference,CT contract,DQ delivery note,"
    "IV invoice,ON order,VA VAT registration",
}

#: The kind and the name of a component.
Field = tuple[Kind, str]


class Layout(NamedTuple):
    """titles: what the segment is called with each well-known qualifier; None if it has no qualifier."""

    title: str
    elements: list[list[Field]]
    titles: dict[str, str] | None = None


def _layout(tag: str, declared: str) -> Layout:
    title, *elements = declared.split("+")
    fields = [[(_MARKS.get(name[0], CODE), name.lstrip("!#~")) for name in each.split(":")] for each in elements]
    if tag not in _QUALIFIERS:
        return Layout(title, fields)
    pairs = (each.partition(" ") for each in _QUALIFIERS[tag].split(","))
    return Layout(title, fields, {code: words for code, _, words in pairs})


LAYOUTS = {tag: _layout(tag, declared) for tag, declared in _SEGMENTS.items()}
