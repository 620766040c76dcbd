import './api/no-eval.js';
import './ui/base.css';
import './ui/controls.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { queryClient } from './api/session.js';
import { App } from './shell/app.js';
import { KeyGate } from './shell/key-gate.js';

createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <KeyGate>
        <App />
      </KeyGate>
    </QueryClientProvider>
  </StrictMode>,
);
