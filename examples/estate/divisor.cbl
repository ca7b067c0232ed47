      * The greatest common divisor of two numbers on one line.
       IDENTIFICATION DIVISION.
       PROGRAM-ID. DIVISOR.
       DATA DIVISION.
       WORKING-STORAGE SECTION.
       01  INPUT-LINE       PIC X(40).
       01  LARGER           PIC 9(12).
       01  SMALLER          PIC 9(12).
       01  LEFT-OVER        PIC 9(12).
       01  SHOWN            PIC Z(11)9.
       PROCEDURE DIVISION.
           ACCEPT INPUT-LINE
           UNSTRING INPUT-LINE DELIMITED BY ALL SPACE
               INTO LARGER SMALLER
           PERFORM UNTIL SMALLER = 0
               COMPUTE LEFT-OVER = FUNCTION MOD(LARGER, SMALLER)
               MOVE SMALLER TO LARGER
               MOVE LEFT-OVER TO SMALLER
           END-PERFORM
           MOVE LARGER TO SHOWN
           DISPLAY FUNCTION TRIM(SHOWN)
           STOP RUN.
