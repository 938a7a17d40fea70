import { shortHash } from '../hash.js';
import type { Probe } from '../probe.js';
import { CacheFile, type Section } from './file.js';
import { ProbeTable, probeSections } from './probe-table.js';

/** The variables that decide which folders a command reads. A result from other values of them is not reused. */
const FOLDER_VARIABLES = ['HOME', 'USERPROFILE', 'XDG_CONFIG_HOME', 'SKILLS_ORG_DIR'];

/** A result as it was stored, whether or not it still holds. */
export interface StoredResult {
  readonly sections: readonly Buffer[];
  readonly probes: ProbeTable;
  /** Whether all that the result depends on besides its probes is as it was. */
  readonly hasSameInputs: boolean;
}

/** A result that depends on the file system. It is valid until one of the reads behind it would turn out differently. */
export class ProbedResult {
  private readonly file: CacheFile;
  private readonly inputs: string;

  /** `otherInputs` are whatever else the result depends on, such as the name of the config file. */
  constructor(projectRoot: string, name: string, otherInputs: readonly string[]) {
    this.file = new CacheFile(projectRoot, name);
    const folders = FOLDER_VARIABLES.map((variable) => process.env[variable]);
    // Git's configuration decides which files it ignores. It may hold a token, so only a hash of it is stored.
    const gitConfig = Object.keys(process.env)
      .filter((variable) => variable.startsWith('GIT_CONFIG_'))
      .map((variable) => [variable, process.env[variable]]);
    this.inputs = shortHash(JSON.stringify([otherInputs, folders, gitConfig.sort()]));
  }

  read(): StoredResult | undefined {
    const [inputs, ...rest] = this.file.read() ?? [];
    if (!inputs) return undefined;
    return {
      probes: new ProbeTable(rest.slice(0, ProbeTable.SECTION_COUNT)),
      sections: rest.slice(ProbeTable.SECTION_COUNT),
      hasSameInputs: inputs.toString() === this.inputs,
    };
  }

  /** If files had to be read again to see that a result still holds, this spares the next run those reads. */
  keepRenewals({ sections, probes }: StoredResult): void {
    const unchanged = sections.map((section) => [section]);
    if (probes.isRenewed) this.write(unchanged, probes);
  }

  write(sections: readonly Section[], probes: readonly Probe[] | ProbeTable): void {
    const table = probes instanceof ProbeTable ? probes.sections() : probeSections(probes);
    this.file.write([[this.inputs], ...table, ...sections]);
  }
}
