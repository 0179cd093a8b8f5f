"""HTML, read to the tree that a browser builds: https://html.spec.whatwg.org/"""
