      * Tells a leap year from a common one.
       IDENTIFICATION DIVISION.
       PROGRAM-ID. CALENDAR.
       DATA DIVISION.
       WORKING-STORAGE SECTION.
       01  THE-YEAR         PIC 9(4).
       01  IGNORED          PIC 9(4).
       01  REMAINDERS.
           05  BY-FOUR      PIC 9.
           05  BY-CENTURY   PIC 99.
               88  CENTURY  VALUE 0.
           05  BY-CYCLE     PIC 999.
       PROCEDURE DIVISION.
           ACCEPT THE-YEAR
           DIVIDE THE-YEAR BY 4 GIVING IGNORED REMAINDER BY-FOUR
           DIVIDE THE-YEAR BY 100 GIVING IGNORED REMAINDER BY-CENTURY
           DIVIDE THE-YEAR BY 400 GIVING IGNORED REMAINDER BY-CYCLE
           IF BY-CYCLE = 0 OR (BY-FOUR = 0 AND NOT CENTURY)
               DISPLAY "leap"
           ELSE
               DISPLAY "common"
           END-IF
           STOP RUN.
