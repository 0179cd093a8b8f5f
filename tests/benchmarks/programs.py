"""One typical record of each format of code and configuration, for documents of any size.

Each entry is the domain's file name, then the text before the records, a record, and the text after them.
`amount` stands in exactly one essential value of a record.
"""

PROGRAMS = {
    "dbschema": (
        "schema.sql",
        "",
        "CREATE TABLE `{word}_{number}` (\n  `id` int NOT NULL AUTO_INCREMENT,\n  `{other}` varchar(80) NOT NULL,\n"
        "  `stock` int DEFAULT {amount},\n  PRIMARY KEY (`id`)\n) ENGINE=InnoDB;\n\n",
        "",
    ),
    "dns": (
        "example.zone",
        "$ORIGIN example.org.\n$TTL 3600\n@ IN SOA ns1 hostmaster 1 7200 900 1209600 300\n",
        "{word}{number} IN MX {amount} {other}{number}.example.net.\n",
        "",
    ),
    "docker": (
        "Dockerfile",
        "FROM debian:12\n",
        "RUN fetch --retries {amount} {word}-{number}.tar \\\n    && unpack /srv/{other}/{number}\n",
        'CMD ["serve"]\n',
    ),
    "filesystem": ("files.txt", "# Files\n", "100644 {amount:8} {other}/{word}_{number}.py\n", ""),
    "graphviz": (
        "graph.gv",
        "digraph G {\n  node [shape=box];\n",
        '  {word}{number} -> {other} [label="{word} {amount}", color=blue];\n',
        "}\n",
    ),
    "html": (
        "page.html",
        '<!DOCTYPE html>\n<html lang="en">\n<head><title>Stock</title></head>\n<body>\n',
        '<p id="item{number}">The {word} is kept beside the <a href="/shelf/{amount}">{other}</a>.</p>\n',
        "</body>\n</html>\n",
    ),
    "infra": (
        "main.tf",
        'variable "region" {\n  default = "eu-west-1"\n}\n\n',
        'resource "aws_security_group" "{word}_{number}" {{\n  name   = "{other}-${{var.region}}-{number}"\n\n'
        '  ingress {{\n    from_port   = {amount}\n    cidr_blocks = ["10.0.0.0/16"]\n  }}\n}}\n\n',
        "",
    ),
    "makefile": (
        "Makefile",
        "CC := cc\n\nall:\n\n",
        "{word}{number}.o: {word}{number}.c {other}.h\n\t$(CC) -DLEVEL={amount} -c $< -o $@\n\n",
        ".PHONY: all\n",
    ),
    "malware": (
        "rules.yar",
        "",
        'rule sample_{number}\n{{\n    meta:\n        description = "{word} {other}"\n    strings:\n'
        '        $a = "{word}" wide\n        $b = {{ 4D 5A 90 00 }}\n'
        "    condition:\n        $a and #b > {amount}\n}}\n\n",
        "",
    ),
    "notebook": (
        "study.ipynb",
        '{\n "cells": [\n',
        '  {{\n   "cell_type": "code",\n   "execution_count": {number},\n   "metadata": {{}},\n'
        '   "outputs": [{{"name": "stdout", "output_type": "stream", "text": ["{other} {number}\\n"]}}],\n'
        '   "source": [\n    "size_{number} = measure(\'{word}\', {amount})\\n",\n'
        '    "print(size_{number})"\n   ]\n  }},\n',
        '  {"cell_type": "markdown", "metadata": {}, "source": "The end."}\n ],\n'
        ' "metadata": {},\n "nbformat": 4,\n "nbformat_minor": 4\n}\n',
    ),
    "translation": (
        "pl.po",
        'msgid ""\nmsgstr ""\n"Language: pl\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"\n\n',
        '#: views/{other}.py:{number}\n#, python-format\nmsgid "Item {number} of %(name)s is {word}"\n'
        'msgstr "Pozycja %(name)s ma {amount} {other}"\n\n',
        "",
    ),
    "word": (
        "report.docx",
        '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>',
        '<w:p><w:r><w:t xml:space="preserve">Item {number}, the {word}, costs </w:t></w:r>'
        '<w:r><w:t xml:space="preserve">{amount} in {other} and is kept in the yard.</w:t></w:r></w:p>',
        "</w:body></w:document>",
    ),
}
