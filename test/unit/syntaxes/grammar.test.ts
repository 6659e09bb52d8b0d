import { testGrammarOn } from '../../support/grammar-cases';

// The TextMate bundle's grammar, which older VS Code has. test/editor runs the same cases on today's.
testGrammarOn(() => ['node_modules/tm-grammars/grammars/yaml.json']);
