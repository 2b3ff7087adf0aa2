import os
import pickle
import sys


class Point:
    pass


assert sys.modules["__main__"].__dict__ is globals()
assert type(pickle.loads(pickle.dumps(Point()))) is Point
assert sys._getframe().f_back is None
assert sys.argv == ["-c"]
assert sys.path == ["/lib/python3.13", ""]
assert "__file__" not in globals()
assert "NAME" not in os.environ, "left by the rehearsal"
assert os.environ["IJFW_COMPUTE_SANDBOXED"] == "1"
print("ok")
