// The engine's entry for another thread, which only reads documents.
export { findingsInDocument } from '../manifest/parse';
