# The parts of the modules for networks, terminals and processes that need none of those.
import curses
import curses.ascii
import getpass
import http.client
import os
import pty
import readline
import rlcompleter
import select
import signal
import socket
import socketserver
import ssl
import syslog
import tempfile
import termios
import threading
import time
import tty
import urllib.request


def outcome(function, *args):
    try:
        return function(*args)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


context = ssl.create_default_context()
print(repr(context.verify_mode), context.check_hostname, repr(context.minimum_version), repr(context.protocol))
print(outcome(setattr, context, "verify_mode", ssl.CERT_NONE))
context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
context.minimum_version = ssl.TLSVersion.TLSv1_3
context.options |= ssl.OP_NO_TICKET
context.set_alpn_protocols(["h2"])
print(repr(context.verify_mode), repr(context.minimum_version), ssl.OP_NO_TICKET in context.options)
print(outcome(context.load_verify_locations, "no.pem")[:17], ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).check_hostname)
print(ssl.cert_time_to_seconds("Jan  5 09:34:43 2018 GMT"), ssl.PEM_cert_to_DER_cert(ssl.DER_cert_to_PEM_cert(b"abc")))
print([kind.__name__ for kind in ssl.CertificateError.__mro__], ssl.SSLError(1, "bad"), ssl.SSLError, ssl.Purpose.SERVER_AUTH.nid)
buffer = ssl.MemoryBIO()
print(buffer.write(b"abc"), buffer.read(2), buffer.pending, buffer.write_eof(), buffer.eof, buffer.read(), buffer.eof)
print(http.client.HTTPSConnection("example.org").port, urllib.request.HTTPSHandler.__name__, len(ssl.RAND_bytes(5)))

print(repr(socket.AF_INET), repr(socket.AF_INET6), repr(socket.AF_UNIX), repr(socket.SOCK_STREAM), socket.SO_REUSEADDR, socket.TCP_NODELAY)
print(socket.inet_ntop(socket.AF_INET6, socket.inet_pton(socket.AF_INET6, "2001:0db8::0001")), socket.inet_ntoa(socket.inet_aton("10.1")))
print(socket.getaddrinfo("192.0.2.7", 80, type=socket.SOCK_STREAM), socket.gethostbyname("192.0.2.7"), socket.htons(80), socket.CMSG_SPACE(5))
print(socket.getnameinfo(("192.0.2.7", 80), socket.NI_NUMERICHOST | socket.NI_NUMERICSERV), socket.INADDR_BROADCAST)
print(socketserver.ForkingTCPServer.__name__, socketserver.UnixStreamServer.address_family, select.PIPE_BUF, select.EPOLLIN)

with tempfile.TemporaryFile() as file:
    print(outcome(termios.tcgetattr, file), outcome(tty.setraw, file.fileno()), outcome(termios.tcgetattr, 99))
mode = [0xFFFF, 0xFFFF, 0xFFFF, 0xFFFF, 0, 0, [0] * termios.NCCS]
tty.cfmakeraw(mode)
print(mode[:4], pty.STDOUT_FILENO, getpass.getpass.__name__, curses.KEY_UP, curses.A_BOLD, curses.ascii.unctrl(3))
print(outcome(curses.cbreak)[:5], syslog.LOG_UPTO(syslog.LOG_ERR), syslog.LOG_LOCAL0)

for line in ("one", "two", "three"):
    readline.add_history(line)
readline.replace_history_item(0, "uno")
readline.remove_history_item(1)
with tempfile.TemporaryDirectory() as folder:
    readline.write_history_file(f"{folder}/history")
    readline.read_history_file(f"{folder}/history")
print([readline.get_history_item(i) for i in range(6)], outcome(readline.remove_history_item, 9))
print(readline.get_completer()("abs", 0), rlcompleter.Completer({"apple": 1}).complete("app", 0))

print([(os.WIFEXITED(s), os.WIFSIGNALED(s), os.WIFSTOPPED(s), os.WEXITSTATUS(s), os.WTERMSIG(s)) for s in (0x300, 9, 0x137F)])
print(os.waitstatus_to_exitcode(9), os.major(os.makedev(5000, 70000)), os.makedev(5000, 70000), outcome(os.waitpid, -1, os.WNOHANG))
print(outcome(os.major, -2)[:13], outcome(os.minor, 2**64)[:13], outcome(os.makedev, 1, 2**32)[:13])
print(time.CLOCK_MONOTONIC, abs(time.clock_gettime(0) - time.time()) < 5, time.thread_time() >= 0, outcome(time.clock_gettime, 99))
os.register_at_fork(after_in_child=threading.Lock()._at_fork_reinit)
signal.signal(signal.SIGUSR1, lambda *_: print("handled"))
print(signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1]), signal.raise_signal(signal.SIGUSR1), signal.sigpending())
print(signal.pthread_sigmask(signal.SIG_SETMASK, []), signal.SIGINT in signal.valid_signals())
