"""Pairs of metrics whose versions must differ or agree."""

import itertools

import pytest

from tracking.core.fingerprint import fingerprint

_numbers = itertools.count()


def variants(template):
    """The two texts that `«first|second»` stands for."""
    pieces = template.replace("»", "«").split("«")
    return ["".join(p.split("|")[side] if i % 2 else p for i, p in enumerate(pieces)) for side in (0, 1)]


CALL = "\n  def __call__(self, g, p): "
DIFFER = {
    "operator": "def m(g, p): return g «==|!=» p",
    "literal type": "def m(g, p): return «1|1.0»",
    "second lambda on a line": "_, m = (lambda g, p: 0), (lambda g, p: «1|2»)",
    "which lambda on a line": "m = [lambda g, p: g, lambda g, p: p][«0|1»]",
    "lambda in a lambda": "m = (lambda: lambda g, p: g + «1|2»)()",
    "nested function": "def m(g, p):\n  def f(x): return x + «1|2»\n  return f(g)",
    "helper's constant": "T = «1|2»\ndef f(x): return x > T\ndef m(g, p): return f(p)",
    "constant in a comprehension": "T = «1|2»\ndef m(g, p): return [x > T for x in p]",
    "constant on one branch": "A, B = «1|2», 3\ndef m(g, p): return (A if g else B).real",
    "constant in a handler": "T = «1|2»\ndef m(g, p):\n  try: return g / p\n  except Exception: return T",
    "swapped helpers": "def a(): return 1\ndef b(): return 2\nf, h = «a, b|b, a»\ndef m(g, p): return f() - h()",
    "closure": "def make(t): return lambda g, p: p > t\nm = make(«1|2»)",
    "default": "def m(g, p, t=«1|2»): return p > t",
    "keyword default": "def m(g, p, *, t=«1|2»): return p > t",
    "function attribute": "def m(g, p): return p > m.t\nm.t = «1|2»",
    "partial": "def f(g, p, t): return p > t\nm = functools.partial(f, t=«1|2»)",
    "mutual recursion": "def a(n): return n and b(n - «1|2»)\ndef b(n): return a(n)\ndef m(g, p): return b(p)",
    "decorator argument": """
        def scaled(k):
          def decorate(f): return functools.wraps(f)(lambda g, p: k * f(g, p))
          return decorate
        @scaled(«1|2»)
        def m(g, p): return 1""",
    "lru_cache": "@functools.lru_cache\ndef f(x): return «1|2»\ndef m(g, p): return f(p)",
    "singledispatch": """
        @functools.singledispatch
        def f(x): return 0
        f.register(int, lambda x: «1|2»)
        def m(g, p): return f(p)""",
    "table of functions": "F = {'a': lambda x: «1|2»}\ndef m(g, p): return F[g](p)",
    "empty table": "T = «{}|{'a': 1}»\ndef m(g, p): return T.get(p)",
    "order of rules": "T = «{'a': 1, 'b': 2}|{'b': 2, 'a': 1}»\ndef m(g, p): return next(iter(T))",
    "deep in a long table": "T = [{'k': [i]} for i in range(5000)]\nT[4000]['k'][0] = «1|2»\nm = lambda g, p: T[p]",
    "table that is copied": "T = [«1|2»]\ndef m(g, p):\n  t = T\n  t = list(t)\n  t.append(p)\n  return t",
    "table that is sorted": "T = [«1|2»]\ndef m(g, p):\n  T.sort()\n  return T[0]",
    "table that shares a local's name": "T = [«1|2»]\ndef m(g, p):\n  def f(T): T.append(1)\n  return T",
    "setting beside a counter": "C = {'n': 0, 't': «1|2»}\ndef m(g, p):\n  C['n'] += 1\n  return C['t']",
    "setting beside a setdefault": "C = {'t': «1|2»}\ndef m(g, p): return C.setdefault('n', 1) + C['t']",
    "rows that count their hits": "R = [{'n': 0, 't': «1|2»}]\ndef m(g, p):\n  for r in R: r['n'] += r['t']",
    "defaultdict": "T = collections.defaultdict(int, a=«1|2»)\ndef m(g, p): return T[p]",
    "global with a setter": "def put(t):\n  global T\n  T = t\nput(«1|2»)\ndef m(g, p): return T",
    "attribute with a setter": "class M:\n  def update(self, t): self.t = t"
    + CALL
    + "g.update(p); return self.t\nm = M(); m.update(«1|2»)",
    "setting with a fallback": "class M:\n  def __init__(self, t): self.t = t"
    + CALL
    + "self.t = self.t or 5\nm = M(«1|2»)",
    "slots": "class M:\n  __slots__ = ('t',)" + CALL + "return self.t\nm = M(); m.t = «1|2»",
    "private attribute": "class M:" + CALL + "return self._t\nm = M(); m._t = «1|2»",
    "class attribute": "class M:\n  t = «1|2»" + CALL + "return self.t\nm = M()",
    "property": "class M:\n  @property\n  def t(self): return «1|2»" + CALL + "return self.t\nm = M()",
    "inherited method": "class B:\n  def f(self): return «1|2»\nclass M(B):" + CALL + "return self.f()\nm = M()",
    "static method": "class H:\n  @staticmethod\n  def f(): return «1|2»\ndef m(g, p): return H.f()",
    "bound method": "class M:\n  def f(self, g, p): return self.t\nx = M(); x.t = «1|2»; m = x.f",
    "built-in bound method": "f = {'a': «1|2»}.get\ndef m(g, p): return f(p)",
    "regex": "R = re.compile('«a|b»')\ndef m(g, p): return R.match(p)",
    "regex flags": "f = re.compile('a', «0|re.I»).match\ndef m(g, p): return f(p)",
    "set": "S = {'a', '«b|c»'}\ndef m(g, p): return p in S",
    "enum": "class E(enum.Enum):\n  A = «1|2»\ndef m(g, p): return E(p)",
    "enum member": "class E(enum.StrEnum):\n  A = 'a'\n  B = 'b'\nX = E.«A|B»\ndef m(g, p): return p == X",
    "pydantic value": "class C(pydantic.BaseModel):\n  t: int\nc = C(t=«1|2»)\ndef m(g, p): return c.t",
    "pydantic constraint": "class C(pydantic.BaseModel):\n  t: int = pydantic.Field(gt=«1|2»)\nm = lambda g, p: C(t=p)",
    "pydantic validator": """
        class C(pydantic.BaseModel):
          t: int
          @pydantic.field_validator('t')
          @classmethod
          def check(cls, t): return t + «1|2»
        def m(g, p): return C(t=p)""",
    "created model": "C = pydantic.create_model('C', t=(«int|str», ...))\ndef m(g, p): return C(t=p)",
    "dataclass factory": """
        @dataclasses.dataclass
        class C:
          t: list = dataclasses.field(default_factory=lambda: [«1|2»])
        def m(g, p): return C().t""",
    "named tuple": "C = collections.namedtuple('C', '«a b|b a»')\nc = C(1, 2)\ndef m(g, p): return c.a",
    "namespace": "c = types.SimpleNamespace(t=«1|2»)\ndef m(g, p): return c.t",
    "template": "T = string.Template('«a|b»')\ndef m(g, p): return T.substitute()",
    "array": "A = numpy.zeros(5000); A[2500] = «1|2»\ndef m(g, p): return A[p]",
    "data frame": "import pandas\nD = pandas.DataFrame({'a': ['x'] * 99 + ['«y|z»']})\ndef m(g, p): return D.a[p]",
    "path": "P = pathlib.Path('«a|b».txt')\ndef m(g, p): return P.name",
    "library function": "from math import «floor|ceil» as f\ndef m(g, p): return f(p)",
    "ufunc": "f = numpy.«sin|cos»\ndef m(g, p): return f(p)",
    "item getter": "f = operator.itemgetter(«1|2»)\ndef m(g, p): return f(p)",
    "declared": "class M:\n  def __fingerprint__(self): return {'t': «1|2»}\nm = M()",
    "token that is no secret": "EOS_TOKEN = '«<end_of_text>|<end_of_turn>»'\ndef m(g, p): return EOS_TOKEN in p",
    "token that is a word": "STOP_TOKEN = '«finished|complete»'\ndef m(g, p): return STOP_TOKEN in p",
    "headers that are no secret": "HEADERS = ['«Summary|Details»']\ndef m(g, p): return HEADERS[0] in p",
    "label that is no secret": "T = {'reset_password': '«account_access|account_safety»'}\nm = lambda g, p: T[g]",
    "DSPy setting": "m = dspy.evaluate.SemanticF1(threshold=«0.5|0.6»)",
    "judge's prompt": "class S(dspy.Signature):\n  '«Be kind|Be strict»'\n  a: str = dspy.OutputField()\n"
    "def m(g, p): return dspy.Predict(S)()",
    "prompt in the body": "def m(g, p):\n  class S(dspy.Signature):\n    '«Be kind|Be strict»'\n  return S",
    "field description": "class S(dspy.Signature):\n  a: str = dspy.OutputField(desc='«x|y»')\nm = dspy.Predict(S)",
    "field type": "m = dspy.ChainOfThought('a -> b: «list[int]|list[str]»')",
    "field's choices": 'm = dspy.Predict(\'a -> b: Literal["x", "«y|z»"]\')',
    "field's schema": """
        class V(pydantic.BaseModel):
          '«Be kind|Be strict»'
        class S(dspy.Signature):
          a: list[V] = dspy.OutputField()
        m = dspy.Predict(S)""",
    "demos": "m = dspy.Predict('a -> b'); m.demos = [dspy.Example(a='x', b='«y|z»')]",
    "config": "m = dspy.Predict('a -> b', temperature=«0|1»)",
    "judge's model": "m = dspy.Predict('a -> b'); m.lm = dspy.LM('openai/«a|b»')",
    "model's setting": "L = dspy.LM('openai/a', max_tokens=«10|20»)\ndef m(g, p): return L(p)",
    "tool": "def tool(x: str):\n  '«Adds|Subtracts»'\nm = dspy.ReAct('a -> b', tools=[tool])",
    "compiled sub-module": "m = dspy.Module(); m.a = dspy.ChainOfThought('a -> «b|c»'); m.a._compiled = True",
    "sub-module named score": "m = dspy.Module(); m.score = dspy.Predict('a -> «b|c»')",
    "setting named stage": "class P(dspy.Module):\n  def __init__(self, s): self.stage = s\nm = P(«1|2»)",
    "patched forward": "m = dspy.Module(); m.forward = types.MethodType(lambda self: «1|2», m)",
}
AGREE = {
    "comments and docstrings": "def m(g, p):«|\n  'Says what.'\n  # And why.»\n  return g == p",
    "formatting": "def m(g, p): return «[g,'a']|[\n  g,\n  \"a\",\n]»",
    "line": "«|\n\n\nx = 1\n»def m(g, p): return [x for x in p]",
    "annotations": "def m(g«|: dspy.Example», p)«| -> bool»: return g == p",
    "name": "def «a|b»(g, p): return 1\nm = «a|b»",
    "neighbouring lambda": "_, m = (lambda g, p: «1|2»), (lambda g, p: 0)",
    "unread constant": "T = «1|2»\ndef m(g, p): return g.T",
    "class docstring": "class M:\n  '«One|Two»'" + CALL + "return 1\nm = M()",
    "dataclass docstring": "@dataclasses.dataclass\nclass M:\n  '«One|Two»'\n  t: int = 1\nm = M()",
    "module's name": "log = logging.getLogger(__name__)\ndef m(g, p): log.info(__name__)",
    "order of a set": "S = {«0, 8, 16|16, 8, 0»}\ndef m(g, p): return p in S",
    "key in a constant": "API_KEY = '«first-value|other-value»'\ndef m(g, p): return API_KEY",
    "key in the body": "def m(g, p): return dspy.LM('openai/a', api_key='«first-value|other-value»')(p)",
    "key under another name": "K = '«first-value|other-value»'\ndef m(g, p): return dspy.LM('openai/a', api_key=K)",
    "key in a partial": "m = functools.partial(lambda g, p, api_key: 1, api_key='«first-value|other-value»')",
    "headers": "C = {'headers': {'X-Team': '«first-value|other-value»'}}\ndef m(g, p): return C",
    "model's key, cache and retries": "m = dspy.Predict('a -> b')\n"
    "m.lm = dspy.LM('openai/a', «api_key='first-value'|api_key='other-value', cache=False, num_retries=9»)",
    "demos after loading": "m = dspy.Predict('a -> b'); m.demos = [«dspy.Example(a=1, b=2)|dict(b=2, a=1)»]",
    "undeclared": "class M:\n  def __fingerprint__(self): return 1\nm = M(); m.t = «1|2»",
}


@pytest.mark.parametrize("case", DIFFER)
def test_a_change_of_behaviour_changes_the_digest_and_shows(build, case):
    first, second = (fingerprint(build(text)) for text in variants(DIFFER[case]))
    assert first.digest != second.digest
    assert (first.sources, first.values) != (second.sources, second.values)
    assert fingerprint(build(variants(DIFFER[case])[0])).digest == first.digest
    assert bool(first.unknown) == (case in ("path", "setting with a fallback"))


@pytest.mark.parametrize("case", AGREE)
def test_other_changes_keep_the_digest(build, case):
    # New keys each time: one that was scrubbed once is remembered, which would hide a leak in a later case.
    template = AGREE[case].replace("-value", f"-{next(_numbers)}-value")
    first, second = (fingerprint(build(text)) for text in variants(template))
    assert first.digest == second.digest
    assert not first.unknown
    assert "-value" not in repr(first)
