;;; emacs.el --- Tests of hedgerow-mode  -*- lexical-binding: t; -*-

;; Run from the repository's root, with `hedgerow' on PATH:
;;   emacs -Q --batch -L editors/emacs -l tests/checks/editors/emacs.el -f ert-run-tests-batch-and-exit

(require 'eglot)
(require 'ert)
(require 'hedgerow-mode)

(defun hedgerow-test-face (source word)
  "The face of WORD in SOURCE."
  (with-temp-buffer
    (insert source)
    (hedgerow-mode)
    (font-lock-ensure)
    (goto-char (point-min))
    (search-forward word)
    (get-text-property (match-beginning 0) 'face)))

(ert-deftest hedgerow-highlights ()
  (should (eq (hedgerow-test-face "\"https://a\" when" "when") 'font-lock-keyword-face))
  (should (eq (hedgerow-test-face "\"\"\"\na \"when\"\n\"\"\" with" "when") 'font-lock-string-face))
  (should (eq (hedgerow-test-face "\"\"\"\na \"\n\"\"\" with" "with") 'font-lock-keyword-face))
  (should (eq (hedgerow-test-face "confidence high" "confidence") 'font-lock-keyword-face))
  (should (eq (hedgerow-test-face "when confidence < 1" "confidence") nil)))

(ert-deftest hedgerow-indents-as-the-formatter-does ()
  (with-temp-buffer
    (insert-file-contents "examples/clinic.policy")
    (hedgerow-mode)
    (let ((formatted (buffer-string)))
      (replace-regexp-in-region "^ +" "" (point-min))
      (indent-region (point-min) (point-max))
      (should (equal (buffer-string) formatted)))))

(ert-deftest hedgerow-gets-diagnostics-and-completion-from-eglot ()
  (with-current-buffer (find-file-noselect "tests/checks/editors/typo.policy")
    (let ((eglot-sync-connect 60))
      (apply #'eglot (eglot--guess-contact)))
    (flymake-start)
    (with-timeout (60 (ert-fail "no diagnostic came"))
      (while (not (flymake-diagnostics))
        (accept-process-output nil 0.1)))
    (should (string-match-p "no_promisses" (flymake-diagnostic-text (car (flymake-diagnostics)))))
    (search-forward "refuse no")
    (should (member "no_promises" (all-completions "no" (nth 2 (eglot-completion-at-point)))))
    (eglot-shutdown (eglot-current-server) 30)))
