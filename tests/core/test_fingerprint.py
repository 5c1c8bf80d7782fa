"""Pairs of metrics whose versions must differ or agree, each built with and without a source file."""

import itertools
import sys
import textwrap
import types

import dspy
import pytest

from tracking.core.fingerprint import fingerprint, is_bookkeeping, is_user_code, names_used, referenced

IMPORTS = """
import collections, dataclasses, enum, functools, heapq, itertools, logging, operator, os, re, string, threading
import pathlib, types, typing, dspy, numpy, pydantic
"""
_numbers = itertools.count()


@pytest.fixture(params=["file", "no file"])
def build(request, tmp_path, monkeypatch):
    def build(text):
        text = IMPORTS + textwrap.dedent(text)
        module = types.ModuleType(f"metrics_{next(_numbers)}")
        monkeypatch.setitem(sys.modules, module.__name__, module)
        path = tmp_path / f"{module.__name__}.py"
        if request.param == "file":
            path.write_text(text)
        exec(compile(text, str(path) if request.param == "file" else "<string>", "exec"), vars(module))
        return module.m

    return build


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
STATEFUL = {
    "global counter": "N = 0\ndef m(g, p):\n  global N\n  N += 1",
    "closure counter": "def make():\n  n = 0\n  def m(g, p):\n    nonlocal n\n    n += 1\n  return m\nm = make()",
    "log": "L = []\ndef m(g, p): L.append(p)",
    "log read elsewhere": "L = []\ndef a(): return len(L)\ndef b(p): L.append(p)\nm = lambda g, p: (a(), b(p))",
    "cache": "C = {}\ndef m(g, p):\n  if p not in C: C[p] = g\n  return C[p]",
    "cache in a default": "def m(g, p, cache={}): cache[p] = g",
    "alias": "C = {}\ndef m(g, p):\n  c = C\n  c[p] = g",
    "bound append": "L = []\nlog = L.append\ndef m(g, p): log(p); return len(L)",
    "passed to a helper": "L = []\ndef add(to, x): to.append(x)\ndef m(g, p): add(L, p)",
    "in a comprehension": "L = []\ndef m(g, p): return [L.append(x) for x in p]",
    "in a handler, under a lock": "L, K = [], threading.Lock()\ndef m(g, p):\n  try: 1 / 0\n"
    "  except Exception:\n    with K: L.append(p)",
    "list cell": "N = [0]\ndef m(g, p): N[0] += 1",
    "Counter": "C = collections.Counter()\ndef m(g, p): C.update([p])",
    "nested log": "S = {'seen': []}\ndef m(g, p): S['seen'].append(p)",
    "defaultdict of logs": "D = collections.defaultdict(list)\ndef m(g, p): D[p].append(g)",
    "defaultdict that is read": "D = collections.defaultdict(lambda: 0.5, a=1)\ndef m(g, p): return D[p]",
    "heap": "H = []\ndef m(g, p): heapq.heappush(H, p)",
    "array": "A = numpy.zeros(3)\ndef m(g, p): A[len(p)] += 1",
    "itertools.count": "N = itertools.count()\ndef m(g, p): next(N)",
    "lru_cache": "@functools.cache\ndef f(x): return x\ndef m(g, p): f(p)",
    "singledispatch": "@functools.singledispatch\ndef f(x): return x\ndef m(g, p): f(p)",
    "function attribute": "def m(g, p): m.calls += 1\nm.calls = 0",
    "lazy global": "R = None\ndef m(g, p):\n  global R\n  R = R or re.compile('a')",
    "attribute": "class M:\n  def __init__(self, n=0): self.n = n" + CALL + "self.n += 1\nm = M()",
    "new attribute": "class M:" + CALL + "self.last = p\nm = M()",
    "getattr and setattr": "class M:" + CALL + "setattr(self, 'n', getattr(self, 'n', 0) + 1)\nm = M()",
    "class counter": "class M:\n  n = 0" + CALL + "type(self).n += 1\nm = M()",
    "through a method": "class M:\n  seen = []\n  def note(self, p): self.seen.append(p)"
    + CALL
    + "self.note(p)\nm = M()",
    "through super": "class B:" + CALL + "self.p = p\nclass M(B):" + CALL + "super().__call__(g, p)\nm = M()",
    "through a decorator": """
        def logged(f): return functools.wraps(f)(lambda *args: f(*args))
        class M:
          @logged
          def __call__(self, g, p): self.last = p
        m = M()""",
    "through a bare decorator": """
        def logged(f): return lambda *args: f(*args)
        class M:
          @logged
          def __call__(self, g, p): self.last = p
        m = M()""",
    "cached property": "class M:\n  @functools.cached_property\n  def t(self): return 1" + CALL + "self.t\nm = M()",
    "listed objects": "class J:\n  def see(self, p): self.p = p\nJS = [J()]\nm = lambda g, p: [j.see(p) for j in JS]",
    "UserDict": "C = collections.UserDict()\ndef m(g, p): C[p] = g",
    "dataclass": "@dataclasses.dataclass\nclass S:\n  last: str = ''\ns = S()\ndef m(g, p): s.last = p",
    "pydantic": "class S(pydantic.BaseModel):\n  n: int = 0\ns = S()\ndef m(g, p): s.n += 1",
    "module": "class P(dspy.Module):\n  n = 0\n  def forward(self, g, p): self.n += 1\nm = P()",
    "judge": """
        from dspy.utils import DummyLM
        J = dspy.Predict('a -> b'); L = DummyLM([{'b': 'x'}] * 2)
        def m(g, p):
          J.set_lm(L)
          return J(a=p)""",
}
JUDGE = "J = dspy.Predict('a -> b'); L = dspy.LM('openai/judge')\n"
PINNED = "def m(g, p):\n  with dspy.context(lm=L):\n    "
BORROWS = {
    "no judge": (False, "def m(g, p): return dspy.Prediction(score=1)"),
    "global judge": (True, JUDGE + "def m(g, p): return J(a=p)"),
    "own model": (False, JUDGE + "J.lm = L\ndef m(g, p): return J(a=p)"),
    "model in the call": (False, JUDGE + "def m(g, p): return J(a=p, lm=L)"),
    "no model in the call": (True, JUDGE + "def m(g, p): return J(a=p, lm=None)"),
    "model given to a helper": (True, JUDGE + "def f(p, lm): return J(a=p)\ndef m(g, p): return f(p, lm=L)"),
    "one of two given a model": (
        True,
        JUDGE + "def m(g, p):\n  j = dspy.Predict('a -> b'); k = dspy.Predict('a -> b')\n  j.set_lm(L)\n  k(a=p)",
    ),
    "context": (False, JUDGE + PINNED + "return J(a=p)"),
    "context around a helper": (False, JUDGE + "def f(p): return [J(a=x) for x in p]\n" + PINNED + "return f(p)"),
    "context around a handler": (False, JUDGE + PINNED + "try: J(a=p)\n    except Exception: J(a=g)"),
    "also outside the context": (True, JUDGE + PINNED + "J(a=p)\n  return J(a=g)"),
    "context without a model": (True, JUDGE + "def m(g, p):\n  with dspy.context(trace=[]): return J(a=p)"),
    "built in the body": (True, "def m(g, p): return dspy.ChainOfThought('a -> b')(a=p)"),
    "imported in the body": (True, "def m(g, p):\n  from dspy.evaluate import SemanticF1\n  return SemanticF1()(g, p)"),
    "built in the context": (False, JUDGE + PINNED + "return dspy.Predict('a -> b')(a=p)"),
    "built before the context": (
        False,
        JUDGE + "def m(g, p):\n  j = dspy.Predict('a -> b')\n  with dspy.context(lm=L): return j(a=p)",
    ),
    "built and given a model": (False, JUDGE + "def m(g, p):\n  j = dspy.Predict('a -> b')\n  j.set_lm(L)\n  j(a=p)"),
    "own module built in the body": (
        True,
        "class P(dspy.Module):\n  def __init__(self): self.p = dspy.Predict('a -> b')\ndef m(g, p): return P()(p)",
    ),
    "own module with a context": (
        False,
        JUDGE + "class P(dspy.Module):\n  def __init__(self): self.p = dspy.Predict('a -> b')\n"
        "  def forward(self, g, p):\n    with dspy.context(lm=L): return self.p(a=p)\nm = P()",
    ),
    "global model called directly": (True, "def m(g, p): return dspy.settings.lm(p)"),
    "library judge": (True, "m = dspy.evaluate.SemanticF1()"),
    "pinned library judge": (False, JUDGE + "m = dspy.evaluate.SemanticF1(); m.set_lm(L)"),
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


@pytest.mark.parametrize("case", STATEFUL)
def test_running_keeps_the_digest(build, case):
    metric = build(STATEFUL[case])
    before = fingerprint(metric)
    metric("a", "b")
    metric("c", "dd")
    assert fingerprint(metric) == before
    assert not before.unknown


@pytest.mark.parametrize("case", BORROWS)
def test_the_global_model_counts_only_when_it_is_borrowed(build, case):
    borrows, text = BORROWS[case]
    metric, found = build(text), []
    for name in ("openai/a", "openai/b"):
        with dspy.context(lm=dspy.LM(name)):
            found.append(fingerprint(metric))
    assert found[0].borrows_model == borrows
    assert (found[0].digest != found[1].digest) == borrows
    assert not found[0].unknown


@pytest.mark.parametrize(
    "read",
    [
        "os.environ['LIMIT']",
        "os.environ.get('LIMIT', '1').strip()",
        "int(os.getenv('LIMIT'))",
        "os.getenv(NAME)",
        "'LIMIT' in os.environ",
        "environ['LIMIT']",
    ],
)
def test_environment_variables_count_except_keys(build, monkeypatch, read):
    metric = build(f"from os import environ\nNAME = 'LIMIT'\ndef m(g, p): return {read}, os.environ['JUDGE_KEY']")
    monkeypatch.setenv("LIMIT", "1")
    before = fingerprint(metric)
    monkeypatch.setenv("JUDGE_KEY", "rotated")
    assert fingerprint(metric) == before
    monkeypatch.setenv("LIMIT", "2")
    assert fingerprint(metric).digest != before.digest
    assert before.values["environment LIMIT"] == "'1'"
    assert not before.unknown


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("def m(g, p): return os.environ[p]", "environment variables"),
        ("def m(g, p): return os.getenv(p)", "environment variables"),
        ("def m(g, p): return open('labels').read()", "files"),
        ("def m(g, p): return globals()[p]", "globals()"),
        ("G = (x for x in [1])\ndef m(g, p): return next(G)", "generator"),
        ("import random\nR = random.Random(1)\ndef m(g, p): return R.random()", "Random"),
        ("T = []\nfor _ in range(5000): T = [T]\ndef m(g, p): return T", "nested"),
        ("class M:\n  def __fingerprint__(self): raise KeyError\nm = M()", "KeyError"),
    ],
)
def test_what_cannot_be_covered_is_named(build, text, words):
    assert any(words in entry for entry in fingerprint(build(text)).unknown)


def test_no_method_of_a_users_object_runs():
    ran = []

    def record(*_):
        ran.append(True)
        raise RuntimeError

    names = ["__repr__", "__eq__", "__iter__", "__len__", "__bool__", "__getitem__", "__call__", "items", "values"]
    odd = [
        type("Odd", (base,), {**dict.fromkeys(names, record), "t": property(record)})() for base in (object, dict, list)
    ]
    for item in odd:
        assert not fingerprint(lambda g, p, item=item: (item.t, item[0], item())).unknown
    assert not ran


def test_cycles_and_repeats_are_walked_once():
    def holding(leaf):
        table = [leaf]
        for _ in range(50):
            table = [table, table]
        table.append(table)
        return fingerprint(table)

    assert holding(1).digest == holding(1).digest != holding(2).digest
    assert not holding(1).unknown


def test_values_are_read_afresh_each_time():
    table = {"a": 1}

    def metric(gold, pred):
        return table[pred]

    before = fingerprint(metric)
    table["a"] = 2
    assert (before.values["table"], fingerprint(metric).values["table"]) == ("{'a' -> 1}", "{'a' -> 2}")


class Program(dspy.Module):
    def __init__(self):
        self.classify = dspy.ChainOfThought("text -> label")

    def forward(self, text):
        return self.classify(text=text)


def test_a_copy_with_bookkeeping_is_the_same_program():
    program = Program()
    copy = program.deepcopy()
    copy.forward = copy.forward
    copy.score, copy._compiled, copy._tracking_lineage = 0.5, True, {"rows": ["a"]}
    copy.candidate_programs, copy.trial_logs = [program], {1: {"program": program}}
    copy.classify.predict.traces, copy.history = [1], [{"cost": 1}]
    assert fingerprint(copy) == fingerprint(program) == fingerprint(Program())


def test_the_adapter_counts_for_a_program():
    digests = set()
    for adapter in (None, dspy.JSONAdapter(), dspy.ChatAdapter(), dspy.ChatAdapter(use_json_adapter_fallback=False)):
        with dspy.context(adapter=adapter):
            digests.add(fingerprint(Program()).digest)
    assert len(digests) == 4


def test_libraries_count_by_name_and_version():
    found = fingerprint(dspy.evaluate.answer_exact_match)
    assert found.values["library dspy"] == dspy.__version__
    assert not found.sources
    assert found.digest != fingerprint(dspy.evaluate.answer_passage_match).digest


def test_bookkeeping_is_never_a_sub_module():
    assert is_bookkeeping("score", 0.5)
    assert is_bookkeeping("candidate_programs", [Program()])
    assert not is_bookkeeping("score", Program())
    assert not is_bookkeeping("stage", [Program()])
    assert not is_bookkeeping("limit", 3)


def test_user_code_is_told_from_libraries():
    assert all(map(is_user_code, (variants, Program, Program().forward, sys.modules[__name__])))
    assert not any(map(is_user_code, (textwrap.dedent, textwrap, sys, len, dict, dspy, dspy.Predict, fingerprint, 3)))


def test_what_a_function_refers_to():
    cell = object()

    def function(limit=3):
        return [(cell, Program, item.label, len) for item in range(limit)]

    assert referenced(function) == {"cell": cell, "Program": Program, "limit": 3}
    assert names_used(function) == {"Program", "label", "len", "range"}
    assert (referenced(len), names_used(len)) == ({}, frozenset())
