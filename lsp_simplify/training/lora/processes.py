"""Runs a job in one process, or in several on this machine: one for each GPU."""

import gc
import os
import signal
import socket
import tempfile
from pathlib import Path
from typing import Any

import torch
from torch.multiprocessing.spawn import ProcessException, spawn

from lsp_simplify.errors import SimplifyError
from lsp_simplify.store.catalogue import Progress
from lsp_simplify.training.lora.fit import Job, fit


def process_count(asked: int | None, step_batches: int) -> int:
    gpus = torch.cuda.device_count()
    if "LOCAL_RANK" in os.environ:
        raise SimplifyError("`train` starts its own processes. Run it with no launcher.")
    most = min(gpus or step_batches, step_batches)
    if asked is not None and not 1 <= asked <= most:
        limit = "the recipe's step_batches" if most == step_batches else "the number of GPUs"
        raise SimplifyError(f"--processes must be from 1 to {most}, {limit}.")
    return asked or (most if gpus else 1)


def run(job: Job, count: int, progress: Progress) -> None:
    if count == 1:
        fit(job, progress)
        # llama.cpp is about to want the GPU's memory.
        gc.collect()
        torch.cuda.empty_cache()
        return
    reports = torch.multiprocessing.get_context("spawn").SimpleQueue()
    with tempfile.TemporaryDirectory() as folder:
        arguments = count, Path(folder) / "meeting", job, reports
        group = spawn(_work, arguments, count, join=False, daemon=True)  # type: ignore[no-untyped-call]
        try:
            while not group.join(timeout=0.1):
                _relay(reports, progress)
            _relay(reports, progress)
        except ProcessException as error:
            _relay(reports, progress)
            reason = str(error).strip().splitlines()[-1]
            raise SimplifyError(f"A training process stopped: {reason}") from error
        finally:
            for process in group.processes:
                process.kill()
                process.join()


def _relay(reports: Any, progress: Progress) -> None:
    while not reports.empty():
        if isinstance(report := reports.get(), Exception):
            raise report
        progress(*report)


def _work(rank: int, count: int, meeting: Path, job: Job, reports: Any) -> None:
    # Ctrl-C reaches every process. This is also the signal that torch sends if the parent dies.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The processes meet through a file and talk on loopback, so no port is open to the network.
    loopback = socket.if_indextoname(1)
    os.environ.update(GLOO_SOCKET_IFNAME=loopback, NCCL_SOCKET_IFNAME=loopback)
    os.environ.update(RANK=str(rank), LOCAL_RANK=str(rank), MASTER_ADDR="127.0.0.1")
    os.environ.update(WORLD_SIZE=str(count), LOCAL_WORLD_SIZE=str(count))
    backend = "nccl" if torch.cuda.is_available() else "gloo"
    torch.distributed.init_process_group(backend, meeting.as_uri(), world_size=count, rank=rank)
    try:
        fit(job, lambda *report: reports.put(report) if rank == 0 else None)
    except (SimplifyError, OSError) as error:
        reports.put(error)
    torch.distributed.destroy_process_group()
