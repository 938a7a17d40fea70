/** The kinds of thing that a sync installs. `references` is a set of files that the skills of a category share. */
export type ArtifactKind = 'skill' | 'workflow' | 'subagent' | 'references';
