import atexit
import logging.handlers
import os
import socket
import subprocess
import sys
import threading

with open("a", "wb") as file:
    file.write(b"x" * 5000)
status = os.stat("a")
print(status.st_blocks * 512 >= status.st_size, status.st_blksize >= 512)
print([entry.inode() == status.st_ino for entry in os.scandir()])

ids = {threading.get_native_id()}
worker = threading.Thread(target=lambda: ids.add(threading.get_native_id()))
print(worker.native_id)
worker.start()
worker.join()
print(ids == {worker.native_id, threading.main_thread().native_id}, len(ids))

for address in ("::1", "2001:DB8:0:0:1::1", "::ffff:192.0.2.1", "192.0.2.1", "fe80::1%1"):
    try:
        print(socket.inet_ntop(socket.AF_INET6, socket.inet_pton(socket.AF_INET6, address)))
    except OSError as error:
        print(error)

try:
    subprocess.run(["no-such-tool", "--version"], capture_output=True)
except FileNotFoundError:
    print("doing without the tool")

log = logging.getLogger("held")
log.addHandler(logging.handlers.MemoryHandler(10, target=logging.StreamHandler(sys.stdout)))
log.warning("held until exit")
atexit.register(log.warning, "from an exit hook")
