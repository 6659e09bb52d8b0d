// The engine's helpers for what a front reads itself: paths, pipes and settings.
export { removeAtEnd } from '../io/at-end';
export { isInside, relativeName, spelledAsOnDisk, statOf } from '../io/files';
export { InputError, messageOf } from '../io/input-error';
export { mayPass } from '../io/live/errors';
export { makeScratchFolder } from '../io/scratch';
export { decodeText, NotTextError, readTextFile } from '../io/text-file';
export { stateOfFiles, watchFiles, type FilesState } from '../io/watch-files';
export { isRecord, listAt } from '../model/values';
