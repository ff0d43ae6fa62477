;;; hedgerow-mode.el --- Major mode for hedgerow policies  -*- lexical-binding: t; -*-

;; Version: 0.1.0
;; Package-Requires: ((emacs "29.1"))
;; Keywords: languages

;;; Commentary:

;; Highlighting and indentation for `.policy' files.  `M-x eglot' starts
;; the language server, which does the rest.

;;; Code:

(defgroup hedgerow nil
  "Editing hedgerow policies."
  :group 'languages)

(defcustom hedgerow-program "hedgerow"
  "The hedgerow binary."
  :type 'string)

(defconst hedgerow--indent 2
  "The indentation that `hedgerow fmt' writes.")

(defvar hedgerow-mode-syntax-table
  (let ((table (make-syntax-table prog-mode-syntax-table)))
    (modify-syntax-entry ?/ ". 12" table)
    (modify-syntax-entry ?\n ">" table)
    (dolist (operator '(?+ ?- ?* ?< ?> ?=))
      (modify-syntax-entry operator "." table))
    table))

(defun hedgerow--mark-triple-quotes ()
  "Make the three quotes just matched open or close one string."
  (let* ((start (match-beginning 0))
         (end (match-end 0))
         (state (save-excursion (syntax-ppss start)))
         (fence (cond ((eq (nth 3 state) t) (1- end))
                      ((not (nth 8 state)) start))))
    (when fence
      (put-text-property fence (1+ fence) 'syntax-table (string-to-syntax "|")))))

(defconst hedgerow--font-lock-keywords
  `((,(rx "." (group (+ (any alnum "_")))) 1 'font-lock-property-use-face)
    (,(rx symbol-start
          (or "pack" "signal" "let" "lexicon" "commitment" "boundary" "extract"
              "downgrade" "drop" "promote" "withhold")
          (+ blank) (group (+ (any alnum "_"))))
     1 'font-lock-function-name-face)
    (,(rx symbol-start (group "concept") (+ blank) (group (+ (any alnum "_"))) (* blank) "{")
     (1 'font-lock-keyword-face) (2 'font-lock-function-name-face))
    (,(rx (any alnum "_)\"") " " (group "means") " " (any alpha "_")) 1 'font-lock-keyword-face)
    ;; These are keywords only where they start a clause.
    (,(rx line-start (* blank)
          (group (or "version" "domain" "stub" "refusal" "kind" "confidence" "about"
                     "languages" "ignore" "negate" "refer" "default" "allow" "block"
                     "system" "user" "assistant" "candidate"
                     "yes" "no" "learned" "threshold"))
          (+ blank) (any alnum "_\"["))
     1 'font-lock-keyword-face)
    (,(regexp-opt
       ;; Generated: keywords
       '("all" "and" "any" "append" "attribute" "boundary" "commitment"
         "contains" "downgrade" "drop" "ends" "except" "expect" "expire"
         "extend" "extract" "first" "has" "hedge" "import" "in"
         "let" "lexicon" "models" "needs" "not" "or" "override"
         "pack" "paraphrase" "promote" "reconcile" "refuse" "require" "signal"
         "soft" "starts" "strong" "surface" "test" "tool" "unless"
         "when" "with" "withhold")
       'symbols)
     . 'font-lock-keyword-face)
    (,(regexp-opt
       ;; Generated: inputs
       '("after" "before" "call" "calls" "candidate" "history" "item"
         "previous" "prompt" "reply" "sentence" "speaker" "system" "turn")
       'symbols)
     . 'font-lock-builtin-face)
    (,(regexp-opt '("true" "false" "user" "assistant") 'symbols) . 'font-lock-constant-face)
    ("@allow\\_>" . 'font-lock-preprocessor-face)))

(defun hedgerow-indent-line ()
  "Indent the current line by the brackets that are open around it."
  (let* ((state (save-excursion (syntax-ppss (line-beginning-position))))
         (closes (save-excursion (back-to-indentation) (looking-at-p "\\s)")))
         (column (* hedgerow--indent (max 0 (- (car state) (if closes 1 0))))))
    (cond ((nth 3 state) 'noindent)
          ((> (current-column) (current-indentation))
           (save-excursion (indent-line-to column)))
          (t (indent-line-to column)))))

;;;###autoload
(define-derived-mode hedgerow-mode prog-mode "hedgerow"
  "Major mode for hedgerow policies."
  (setq-local comment-start "// "
              comment-start-skip "//+\\s-*"
              font-lock-defaults '(hedgerow--font-lock-keywords)
              indent-line-function #'hedgerow-indent-line
              indent-tabs-mode nil
              electric-indent-chars (cons ?} electric-indent-chars)
              syntax-propertize-function
              (syntax-propertize-rules
               ("\"\\{3,\\}" (0 (ignore (hedgerow--mark-triple-quotes)))))))

;;;###autoload
(add-to-list 'auto-mode-alist '("\\.policy\\'" . hedgerow-mode))

(defvar eglot-server-programs)

(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs
               (cons 'hedgerow-mode (lambda (&rest _) (list hedgerow-program "lsp")))))

(provide 'hedgerow-mode)

;;; hedgerow-mode.el ends here
