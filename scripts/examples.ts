import { spawnSync } from 'node:child_process';
import ts from 'typescript';
import { openAuthoredFolder, parsedSkills } from '../src/authoring/authored-folder.js';
import { lineAt } from '../src/base/text.js';
import { runScript } from './lib/script.js';

interface Example {
  readonly location: string;
  readonly language: string;
  readonly code: string;
}

/** Matches a code block that follows a line beginning with "Right:". */
const RIGHT_EXAMPLE = /^Right:.*\n\s*```(\w+)\n([\s\S]*?)^```/gm;
const COMPILER_OPTIONS: ts.CompilerOptions = {
  strict: true,
  noEmit: true,
  skipLibCheck: true,
  target: ts.ScriptTarget.ES2023,
  module: ts.ModuleKind.Preserve,
  moduleDetection: ts.ModuleDetectionKind.Force,
  jsx: ts.JsxEmit.Preserve,
  experimentalDecorators: true,
  lib: ['lib.es2023.d.ts', 'lib.dom.d.ts'],
  types: ['node'],
  typeRoots: [`${import.meta.dirname}/../node_modules/@types`],
};

const PACKAGE_IMPORT = /\bfrom ['"](?!node:)|\bimport ['"]/;
const SVELTE_RUNE = /\$(state|derived|effect)\b/;

function needsFramework({ language, code }: Example): boolean {
  return language !== 'ts' || PACKAGE_IMPORT.test(code) || SVELTE_RUNE.test(code);
}

function checkTypeScript(examples: readonly Example[]): string[] {
  const files = new Map(
    examples.map((example, index) => [`/example-${index}.${example.language === 'tsx' ? 'tsx' : 'ts'}`, example]),
  );
  const host = ts.createCompilerHost(COMPILER_OPTIONS);
  const program = ts.createProgram([...files.keys()], COMPILER_OPTIONS, {
    ...host,
    getSourceFile: (name, version) =>
      files.has(name)
        ? ts.createSourceFile(name, files.get(name)?.code ?? '', version)
        : host.getSourceFile(name, version),
  });
  return [...files].flatMap(([name, example]) => {
    const source = program.getSourceFile(name);
    const diagnostics = [
      ...program.getSyntacticDiagnostics(source),
      ...(needsFramework(example) ? [] : program.getSemanticDiagnostics(source)),
    ];
    return diagnostics.map(
      ({ messageText }) => `${example.location}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`,
    );
  });
}

function checkPython({ location, code }: Example): string[] {
  const { status, stderr, error } = spawnSync(
    process.platform === 'win32' ? 'python' : 'python3',
    ['-c', 'import ast, sys; ast.parse(sys.stdin.read())'],
    { input: code, encoding: 'utf8' },
  );
  return status === 0 ? [] : [`${location}: ${error?.message ?? stderr.trim().split('\n').at(-1)}`];
}

await runScript(
  'registry:examples',
  'Check the examples marked "Right:". TypeScript and Python must parse, and TypeScript that imports no package must type-check.',
  [['--check', 'the default: this script never writes']],
  async (root) => {
    const examples = parsedSkills((await openAuthoredFolder(root)).skills).flatMap(({ file, parsed }) =>
      [...parsed.text.matchAll(RIGHT_EXAMPLE)].map(
        ({ 1: language = '', 2: code = '', index }): Example => ({
          location: `${file}:${lineAt(parsed.text, index)}`,
          language,
          code: language === 'vue' ? (/<script.*>([\s\S]*?)<\/script>/.exec(code)?.[1] ?? '') : code,
        }),
      ),
    );
    const scripts = examples.filter(({ language }) => ['ts', 'tsx', 'vue', 'js'].includes(language));
    const python = examples.filter(({ language }) => language === 'python');
    const faults = [...checkTypeScript(scripts), ...python.flatMap(checkPython)];
    for (const fault of faults) console.log(fault);
    const typeCheckedCount = scripts.filter((example) => !needsFramework(example)).length;
    console.log(
      `${examples.length} examples: ${scripts.length} parsed as TypeScript (${typeCheckedCount} of them type-checked), ${python.length} as Python; ${faults.length} faults.`,
    );
    return faults.length === 0;
  },
);
