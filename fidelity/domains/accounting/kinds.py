"""The kinds of node that ledger, hledger and beancount files share."""

from fidelity.tree import Kind

BOOKS = Kind("books")
TRANSACTION = Kind("transaction", record=True)
RULE = Kind("automated transaction", record=True)
PERIODIC = Kind("periodic transaction", record=True)
DIRECTIVE = Kind("directive", record=True)
POSTING = Kind("posting")

DATE = Kind("date", "essential")
SECOND_DATE = Kind("second date", "essential")
ACCOUNT = Kind("account", "essential")
AMOUNT = Kind("amount", "essential")
COMMODITY = Kind("commodity", "essential")
VIRTUAL = Kind("virtual", "essential")
MULTIPLIER = Kind("multiplier", "essential")
PRICE = Kind("price", "essential")
COST = Kind("cost", "essential")
ASSERTION = Kind("balance assertion", "essential")
#: What follows from the order of the records. It enters a tree only where the two sides differ in it.
OUTCOME = Kind("outcome", "essential")

STATUS = Kind("status")
CODE = Kind("code")
DESCRIPTION = Kind("description")
PAYEE = Kind("payee", family="description")
NARRATION = Kind("narration", family="description")
TAG = Kind("tag")
LINK = Kind("link")
METADATA = Kind("metadata")
KEYWORD = Kind("keyword")
FIELD = Kind("value")
OPERATOR = Kind("operator")
ALLOWED = Kind("allowed commodity")

STYLE = Kind("format", "remark")
