// Runs in a thread of its own, so that a long CRD holds up no other document.
import { parentPort, workerData } from 'node:worker_threads';
import { findingsInDocument } from '../engine/syntax';

parentPort?.postMessage(findingsInDocument(workerData as string));
