"""What a metric changes as it runs is no part of its version."""

import pytest

from tracking.core.fingerprint import fingerprint

CALL = "\n  def __call__(self, g, p): "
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
    "DataFrame log": "import pandas\nL = pandas.DataFrame({'p': ['a']})\ndef m(g, p): L.loc[len(L)] = [p]",
    "shuffled list": "import random\nL = list('abcdefghij')\ndef m(g, p): random.shuffle(L)",
    "sorted list": "L = list('cab')\ndef m(g, p): L.sort()",
    "update by name": "S = {'n': 0}\ndef m(g, p): S.update(n=S['n'] + 1)",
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


@pytest.mark.parametrize("case", STATEFUL)
def test_running_keeps_the_digest(build, case):
    metric = build(STATEFUL[case])
    before = fingerprint(metric)
    metric("a", "b")
    metric("c", "dd")
    assert fingerprint(metric) == before
    assert not before.unknown


@pytest.mark.parametrize(
    "text",
    [
        "import random\nL = ['OLD', 'b']\ndef m(g, p): random.shuffle(L); return p in L",
        "S = {'label': 'OLD', 'n': 0}\ndef m(g, p): S.update(n=S['n'] + 1); return p == S['label']",
    ],
)
def test_entries_that_the_metric_leaves_alone_still_count(build, text):
    assert fingerprint(build(text)).digest != fingerprint(build(text.replace("OLD", "NEW"))).digest
