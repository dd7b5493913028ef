"""Runs a command, and prints its exit code, nanoseconds and peak kibibytes.

Linux counts the parent's memory towards a child's peak, so the parent has to be a small process of its own.
"""

import os
import sys
import time

if __name__ == "__main__":
    discard = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    started = time.perf_counter_ns()
    _, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=discard), 0)
    print(os.waitstatus_to_exitcode(status), time.perf_counter_ns() - started, usage.ru_maxrss)
